// Our plugin in opencode 2's terminal UI. The service cannot show a toast, see a window's environment, or tell
// which of its clients has spoken.
import { definition } from "./opencode-rpc.js";

type Location = { directory: string };
type Words = { sessionID: string; name?: string; text?: string; formID?: string; answer?: object };
type Send = (words: Words, ...options: unknown[]) => Promise<unknown>;
type Context = {
  client: {
    session: { prompt: Send; command: Send; form: { create(form: object): Promise<unknown>; reply: Send } };
    rpc(rpc: typeof definition): {
      opened(input: object, options: { location: Location }): Promise<unknown>;
      sends(input: object, options: { location: Location }): Promise<unknown>;
      events: { on(name: string, hear: (event: { location: Location; data: object }) => void): () => void };
    };
  };
  data: { location: { default(): Location }; session: { get(id: string): { location: Location } | undefined } };
  ui: { toast: { show(toast: object): void }; router: { current(): { sessionID?: string } } };
};

function setup({ client, data, ui }: Context): () => void {
  const service = client.rpc(definition);
  const home = data.location.default();
  const isShown = ({ directory }: Location) => {
    const session = data.session.get(ui.router.current().sessionID ?? "");
    return directory === home.directory || directory === session?.location.directory;
  };
  // opencode too keeps the environment from a server that was named by its address.
  const env = process.argv.some((word) => /^--server(=|$)/.test(word)) ? {} : { ...process.env };
  const introduce = () => void service.opened({ env }, { location: home }).catch(() => {});
  const announce = async ({ sessionID, name, text = "", formID, answer }: Words) => {
    const location = data.session.get(sessionID)?.location ?? home;
    const words = { sessionID, name: name ?? formID ?? "", text, answer: answer ?? null };
    const isAtHome = location.directory === home.directory;
    await service.sends({ ...words, variables: Object.keys(process.env), env: isAtHome ? env : {} }, { location });
  };
  const subscriptions = [
    announceFirst(client.session, "prompt", announce),
    announceFirst(client.session, "command", announce),
    announceFirst(client.session.form, "reply", announce),
    service.events.on("toast", ({ location, data: toast }) => isShown(location) && ui.toast.show(toast)),
    // Of several windows, all but the first find that the form exists.
    service.events.on("form", ({ data: form }) => void client.session.form.create(form).catch(() => {})),
    service.events.on("loaded", ({ location }) => location.directory === home.directory && introduce()),
  ];
  introduce();
  return () => {
    for (const end of subscriptions) end();
  };
}

/** The window sends what its person enters through the client that we are given. Returns what undoes the change. */
function announceFirst<Name extends string>(
  group: Record<Name, Send>,
  name: Name,
  announce: (words: Words) => Promise<void>,
): () => void {
  const send = group[name];
  group[name] = async (words, ...options) => {
    await announce(words).catch(() => {});
    return send.call(group, words, ...options);
  };
  return () => {
    group[name] = send;
  };
}

// opencode 1's installer lists this entry too, and its window then calls `tui`.
export default { id: "thirdshift", setup, tui: async () => {} };
