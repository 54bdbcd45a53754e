// Runs inside a real host, on the Machine shim that the package ships.

export const checks = { detach, primitives };

/** Starts a process that waits for the file `go`, then runs our CLI. Returns its id. */
function detach(machine, dir) {
  const line =
    'until [ -e go ]; do sleep 0.1; done; echo "kept=$KEPT gone=$(printenv TZ || echo yes)"; "$0" "$1" ready';
  const argv = ["sh", "-c", line, machine.facts.node, `${machine.facts.packageRoot}/bin/thirdshift`];
  return machine.spawnDetached(
    { argv, cwd: dir, env: { KEPT: "yes", TZ: null }, stdin: "" },
    `${dir}/logs/detached.log`,
  );
}

/** What each primitive gives. A failure is reduced to its code, as the core does it. */
async function primitives(machine, dir) {
  const bytes = (text) => new TextEncoder().encode(text);
  const text = async (path) => new TextDecoder().decode(await machine.read(path));
  const write = (path, content, mode) => machine.write(path, bytes(content), { mode, permissions: null });
  const failure = async (work) => {
    try {
      await work();
      return "no failure";
    } catch (error) {
      return (
        error.code ??
        String(error.message ?? error)
          .split(" ")
          .at(-1)
      );
    }
  };
  const command = (argv, stdin = "") => ({ argv, cwd: dir, env: { GIVEN: "given" }, stdin });
  const toEnd = async (child) => {
    const seen = { stdout: "", stderr: "" };
    for (let event; (event = await child.next()); seen[event.type] += event.text) {
      if (event.type === "exit") return { ...seen, code: event.code };
    }
  };

  const [file, moved, large, absent] = ["new/file", "new/moved", "large", "absent"].map((name) => `${dir}/${name}`);
  await write(file, "é", "createNew");
  const secondCreate = await failure(() => write(file, "lost", "createNew"));
  await Promise.all([write(file, "!", "append"), write(file, "!", "append")]);
  await write(moved, "replaced", "overwrite");
  await machine.rename(file, moved);
  const [content, listing, { kind, size }] = [
    await text(moved),
    await machine.list(`${dir}/new`),
    await machine.stat(moved),
  ];
  const belowFile = await failure(() => machine.stat(`${moved}/below`));
  await machine.remove(moved);
  await machine.remove(`${dir}/new`);
  const sleeper = await machine.spawn(command(["sh", "-c", "echo up; sleep 600"]));
  await sleeper.next();
  sleeper.signal("SIGTERM");

  return {
    ...{ secondCreate, content, kind, size, belowFile },
    listing: listing.map(({ name, kind }) => `${name} ${kind}`),
    largeSize: (await machine.read(large)).length,
    realPath: await machine.realPath(`${dir}/link`),
    absent: await Promise.all(
      ["read", "list", "stat", "remove", "realPath"].map((method) => failure(() => machine[method](absent))),
    ),
    removed: await failure(() => machine.stat(`${dir}/new`)),
    child: await toEnd(await machine.spawn(command(["sh", "-c", "cat; echo $GIVEN >&2; exit 3"], "typed"))),
    signalled: (await toEnd(sleeper)).code,
    noProgram: await failure(() => machine.spawnDetached(command(["no-such-program"]), `${dir}/log`)),
    alive: [await machine.isAlive(machine.facts.pid), await machine.isAlive(2 ** 22 + 1)],
  };
}
