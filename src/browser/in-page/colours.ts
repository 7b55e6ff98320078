// Colours, in the words that a person would use for them.

/** Red, green, blue and opacity, each from 0 to 1. */
export type Rgba = [number, number, number, number];

const MOST_REMEMBERED = 1_000;
const parsed = new Map<string, Rgba>();
let pen: OffscreenCanvasRenderingContext2D | null | undefined;

export function parseColour(colour: string): Rgba {
  let rgba = parsed.get(colour);
  if (!rgba) {
    if (parsed.size > MOST_REMEMBERED) parsed.clear();
    const [red = 0, green = 0, blue = 0, alpha = 1] = colour.startsWith('rgb')
      ? (colour.match(/[\d.]+/g) ?? []).map(Number)
      : paintedWith(colour);
    rgba = [red / 255, green / 255, blue / 255, alpha];
    parsed.set(colour, rgba);
  }
  return rgba;
}

/** A computed style keeps the colour space that it was written in, so the browser is asked to paint a pixel. */
function paintedWith(colour: string): number[] {
  pen ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!pen) return [];
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = 'transparent';
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = pen.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

const WHITE: Rgba = [1, 1, 1, 1];

/** What is seen of a colour that lies over another. */
export function blend([red, green, blue, alpha]: Rgba, under: Rgba = WHITE): Rgba {
  const mix = (own: number, other: number): number => own * alpha + other * (1 - alpha);
  return [mix(red, under[0]), mix(green, under[1]), mix(blue, under[2]), 1];
}

/** From 0 for equal colours to 1 for opposite ones. */
export function colourDistance(a: Rgba, b: Rgba): number {
  return Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]));
}

export function chromaOf([red, green, blue]: Rgba): number {
  return Math.max(red, green, blue) - Math.min(red, green, blue);
}

function lightnessOf([red, green, blue]: Rgba): number {
  return (Math.max(red, green, blue) + Math.min(red, green, blue)) / 2;
}

/** Each name, with the angle on the colour wheel at which it ends. */
const HUES = { red: 15, orange: 42, yellow: 68, green: 165, cyan: 195, blue: 255, purple: 305, pink: 342 };

/** The chroma that a pale colour needs for each step from white. The bluish greys of design systems stay below it. */
const TINT = 0.56;

/** Such as `red`; empty for white, black and the greys between. */
export function hueOf(colour: Rgba): string {
  const seen = blend(colour);
  const [red, green, blue] = seen;
  // A faint tint is plain to see on white, and lost in a dark colour.
  if (chromaOf(seen) < Math.min(0.2, Math.max(0.06, TINT * (1 - lightnessOf(seen))))) return '';
  const radians = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue);
  const angle = ((radians * 180) / Math.PI + 360) % 360;
  return Object.entries(HUES).find(([, end]) => angle < end)?.[0] ?? 'red';
}

/** The hues that say good, bad or beware. Pages use the others for links and for their brand. */
export function signalOf(colour: Rgba): string {
  const hue = hueOf(colour);
  return hue === 'red' || hue === 'orange' || hue === 'yellow' || hue === 'green' ? hue : '';
}

/** Such as `dark blue`; empty for a colour that leaves no mark. */
export function colourName(colour: Rgba): string {
  if (colour[3] < 0.05) return '';
  const lightness = lightnessOf(blend(colour));
  const hue = hueOf(colour);
  if (!hue && lightness > 0.96) return 'white';
  if (!hue && lightness < 0.15) return 'black';
  const isDark = lightness < (hue === 'green' ? 0.22 : 0.3);
  return `${isDark ? 'dark ' : lightness > 0.74 ? 'light ' : ''}${hue || 'grey'}`;
}
