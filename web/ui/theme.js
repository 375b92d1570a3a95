// Light or dark: the system's choice, until a person makes their own.

const THEME_ITEM = "interlace.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const choices = new EventTarget();
const { dataset } = document.documentElement;

/** An exported file may be shown in a sandboxed frame, which has no storage. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

dataset.theme = storage()?.getItem(THEME_ITEM) ?? "";

export function toggleTheme() {
  const isDark = dataset.theme ? dataset.theme === "dark" : systemIsDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  storage()?.setItem(THEME_ITEM, dataset.theme);
  choices.dispatchEvent(new Event("change"));
}

export function onThemeChange(listener, signal) {
  for (const source of [systemIsDark, choices])
    source.addEventListener("change", listener, { signal });
}
