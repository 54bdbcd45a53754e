// Light or dark, as the person last chose. Until they do, the system decides.
const KEY = "thirdshift-theme";
const { dataset } = document.documentElement;

/** A browser may deny storage to a page. The choice then lasts as long as the page. */
function ifAllowed(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

export function switchTheme(): void {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = isDark ? "light" : "dark";
  dataset.theme = theme;
  ifAllowed((storage) => storage.setItem(KEY, theme));
}

ifAllowed((storage) => {
  const theme = storage.getItem(KEY);
  if (theme) dataset.theme = theme;
});
