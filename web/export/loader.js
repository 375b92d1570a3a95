// Starts an exported page from the files inside it. Each module gets a blob URL, after its imports.
const files = JSON.parse(document.getElementById("files").textContent);
const urls = new Map();

function moduleUrl(path) {
  if (!urls.has(path)) {
    const resolve = (relative) => new URL(relative, `file:///${path}`).pathname.slice(1);
    const text = files[path].replace(
      / from "(\.[^"]+)";/g,
      (_, relative) => ` from "${moduleUrl(resolve(relative))}";`,
    );
    urls.set(path, URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
  }
  return urls.get(path);
}

for (const [, path] of files["index.html"].matchAll(/"stylesheet" href="([^"]+)"/g)) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(files[path]);
  document.adoptedStyleSheets.push(sheet);
}
import(moduleUrl("export/main.js"));
