//! The command that enters the walls. Every user of a machine can read a process's arguments, and the proxy adds
//! registry logins for whoever has its password. So that goes in the environment, which the walls hand on.

const SET_VARIABLE: &str = "--setenv";

pub struct WallsCommand {
    pub argv: Vec<String>,
    pub variables: Vec<(String, String)>,
}

impl WallsCommand {
    /// From the shell line that the sandbox library gives. `None` if that is more than words.
    pub fn of_line(line: &str) -> Option<Self> {
        let words = shlex::split(line)?;
        Some(match words.split_first()? {
            (program, arguments) if program == "env" => Self::of_env(arguments),
            _ => Self::of_bubblewrap(&words),
        })
    }

    /// On macOS the line is `env NAME=VALUE… /usr/bin/sandbox-exec …`.
    fn of_env(arguments: &[String]) -> Self {
        let settings = arguments.iter().map_while(|word| word.split_once('='));
        let variables: Vec<_> = settings.map(|(name, value)| (name.into(), value.into())).collect();
        Self { argv: arguments[variables.len()..].to_vec(), variables }
    }

    fn of_bubblewrap(words: &[String]) -> Self {
        let password = proxy_password(words);
        let is_secret = |value: &str| password.is_some_and(|password| value.contains(password));

        let mut command = Self { argv: Vec::new(), variables: Vec::new() };
        let mut rest = words;
        loop {
            rest = match rest {
                [option, name, value, after @ ..] if option == SET_VARIABLE && is_secret(value) => {
                    command.variables.push((name.clone(), value.clone()));
                    after
                }
                [word, after @ ..] => {
                    command.argv.push(word.clone());
                    after
                }
                [] => return command,
            };
        }
    }
}

/// The proxy's address is `http://NAME:PASSWORD@HOST:PORT`.
fn proxy_password(words: &[String]) -> Option<&str> {
    let setting = words.windows(3).find(|words| words[0] == SET_VARIABLE && words[1] == "HTTP_PROXY")?;
    let (login, _) = setting[2].rsplit_once('@')?;
    login.rsplit_once(':').map(|(_, password)| password)
}
