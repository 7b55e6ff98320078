import { elementOf } from './registry.ts';

/** A file with its bytes, in base64. */
export interface SentFile {
  name: string;
  type: string;
  lastModified: number;
  data: string;
}

/** Drops files that are not on the browser's disk, which is the only place that a real drop can take them from. */
export function dropFiles(key: number, files: SentFile[]): void {
  const element = elementOf(key);
  const dataTransfer = new DataTransfer();
  for (const { name, data, ...options } of files) {
    const text = atob(data);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    dataTransfer.items.add(new File([bytes], name, options));
  }
  const { x, y, width, height } = element.getBoundingClientRect();
  const event = { bubbles: true, cancelable: true, composed: true, clientX: x + width / 2, clientY: y + height / 2 };
  for (const type of ['dragenter', 'dragover', 'drop'])
    element.dispatchEvent(new DragEvent(type, { ...event, dataTransfer }));
}
