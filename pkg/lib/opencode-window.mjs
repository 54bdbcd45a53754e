// js/opencode-rpc.ts
var object = { type: "object" };
var definition = {
  id: "thirdshift",
  methods: { opened: { input: object, output: object } },
  events: { toast: { schema: object }, form: { schema: object }, loaded: { schema: object } }
};

// js/opencode-window.ts
function setup({ client, data, ui }) {
  const service = client.rpc(definition);
  const home = data.location.default();
  const isShown = ({ directory }) => {
    const session = data.session.get(ui.router.current().sessionID ?? "");
    return directory === home.directory || directory === session?.location.directory;
  };
  const env = process.argv.some((word) => /^--server(=|$)/.test(word)) ? {} : { ...process.env };
  const introduce = () => void service.opened({ env }, { location: home }).catch(() => {
  });
  const subscriptions = [
    service.events.on("toast", ({ location, data: toast }) => isShown(location) && ui.toast.show(toast)),
    // Of several windows, all but the first find that the form exists.
    service.events.on("form", ({ data: form }) => void client.session.form.create(form).catch(() => {
    })),
    service.events.on("loaded", ({ location }) => location.directory === home.directory && introduce())
  ];
  introduce();
  return () => {
    for (const end of subscriptions) end();
  };
}
var opencode_window_default = { id: "thirdshift", setup, tui: async () => {
} };
export {
  opencode_window_default as default
};
