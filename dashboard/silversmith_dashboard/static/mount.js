// Panel evaluates a component's module from a blob, where relative imports cannot resolve.
// This stub loads the real module: from the server, or in a notebook from the given sources.

// A module that was loaded twice would define its elements twice.
const urls = (globalThis.silversmithModules ??= new Map());

function blobOf(name, sources) {
  if (!urls.has(name)) {
    const linked = sources[name].replace(
      /from "\.+\/(.+?)"/g,
      (_, other) => `from "${blobOf(other, sources)}"`,
    );
    urls.set(name, URL.createObjectURL(new Blob([linked], { type: "text/javascript" })));
  }
  return urls.get(name);
}

export async function render(context) {
  const { script, sources } = context.model;
  const url = script in sources ? blobOf(script, sources) : new URL(script, document.baseURI).href;
  const module = await import(url).catch((error) => {
    document.documentElement.classList.add("unloaded");
    throw error;
  });
  return module.render(context);
}
