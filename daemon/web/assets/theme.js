// Light or dark: the system's choice, until the reader makes one.

const root = document.documentElement;

if (localStorage.theme) root.dataset.theme = localStorage.theme;

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (root.dataset.theme === system) localStorage.removeItem("theme");
  else localStorage.theme = root.dataset.theme;
}
