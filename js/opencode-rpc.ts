// What our plugin in opencode 2's service and our plugin in its window say to each other.
const object = { type: "object" };

export const definition = {
  id: "thirdshift",
  methods: { opened: { input: object, output: object }, sends: { input: object, output: object } },
  events: { toast: { schema: object }, form: { schema: object }, loaded: { schema: object } },
};
