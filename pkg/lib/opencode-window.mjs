// js/opencode-rpc.ts
var object = { type: "object" };
var definition = {
  id: "thirdshift",
  methods: { opened: { input: object, output: object }, sends: { input: object, output: object } },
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
  const announce = async ({ sessionID, name, text = "", formID, answer }) => {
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
    service.events.on("form", ({ data: form }) => void client.session.form.create(form).catch(() => {
    })),
    service.events.on("loaded", ({ location }) => location.directory === home.directory && introduce())
  ];
  introduce();
  return () => {
    for (const end of subscriptions) end();
  };
}
function announceFirst(group, name, announce) {
  const send = group[name];
  group[name] = async (words, ...options) => {
    await announce(words).catch(() => {
    });
    return send.call(group, words, ...options);
  };
  return () => {
    group[name] = send;
  };
}
var opencode_window_default = { id: "thirdshift", setup, tui: async () => {
} };
export {
  opencode_window_default as default
};
