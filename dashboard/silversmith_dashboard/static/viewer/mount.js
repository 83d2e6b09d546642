// Panel evaluates a component's module from a blob, where relative imports cannot resolve.
// This stub loads the real module from the server instead.

export async function render(context) {
  const module = await import(new URL(context.model.script, document.baseURI).href);
  return module.render(context);
}
