// Our plugin in opencode 2's terminal UI. The service can neither show a toast nor see a window's environment.
import { definition } from "./opencode-rpc.js";

type Location = { directory: string };
type Context = {
  client: {
    session: { form: { create(form: object): Promise<unknown> } };
    rpc(rpc: typeof definition): {
      opened(input: object, options: { location: Location }): Promise<unknown>;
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
  const subscriptions = [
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

// opencode 1's installer lists this entry too, and its window then calls `tui`.
export default { id: "thirdshift", setup, tui: async () => {} };
