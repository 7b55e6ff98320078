// The part of a browser profile that the browser cannot emulate. It runs in the page's own world, before the page does.

export interface Device {
  navigator: Record<string, unknown>;
  screen: Record<string, number>;
  graphics: { vendor: string; renderer: string };
}

const UNMASKED_VENDOR = 0x9245;
const UNMASKED_RENDERER = 0x9246;

export function present({ navigator, screen, graphics }: Device): void {
  override(Navigator.prototype, navigator);
  override(Screen.prototype, screen);
  const answers: Record<number, string> = {
    [UNMASKED_VENDOR]: graphics.vendor,
    [UNMASKED_RENDERER]: graphics.renderer,
  };
  for (const { prototype } of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext].filter(Boolean)) {
    prototype.getParameter = new Proxy(prototype.getParameter, {
      apply(original, context, [name]) {
        const real = original.call(context, name);
        return real && (answers[name] ?? real);
      },
    });
  }
}

/** A property that this document lacks, as an insecure one lacks `deviceMemory`, stays missing. */
function override(prototype: object, values: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(values)) {
    const getter = Object.getOwnPropertyDescriptor(prototype, name)?.get;
    if (getter) Object.defineProperty(prototype, name, { get: new Proxy(getter, { apply: () => value }) });
  }
}
