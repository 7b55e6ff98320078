import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Screenshot } from '../../../core/observation.ts';
import type { OutlineBox } from '../../../report/step-display.ts';

interface PictureProps {
  screenshot: Screenshot;
  alt: string;
  marks?: OutlineBox[];
}

/** A screenshot, as wide as there is room for, with some boxes marked. */
export function Picture({ screenshot: { data, width, height }, alt, marks = [] }: PictureProps): VNode {
  const share = (length: number, whole: number): string => `${(100 * length) / whole}%`;
  return (
    <div class="shot">
      <img src={`data:image/jpeg;base64,${data}`} width={width} height={height} alt={alt} />
      {marks.map(([left, top, across, down], index) => (
        <div
          key={index}
          class="mark"
          style={{
            left: share(left, width),
            top: share(top, height),
            width: share(across, width),
            height: share(down, height),
          }}
        />
      ))}
    </div>
  );
}

/** A window on a screenshot at its full size, which starts at the first mark. Shrunk to a phone, its text could not be read. */
export function CloseUp(props: PictureProps): VNode {
  const pane = useRef<HTMLDivElement>(null);
  const [left = 0, top = 0, width = 0, height = 0] = props.marks?.[0] ?? [];
  useLayoutEffect(() => {
    const { clientWidth = 0, clientHeight = 0 } = pane.current ?? {};
    // What a control belongs to is mostly to its left.
    pane.current?.scrollTo(Math.min(left - 8, left + width + 40 - clientWidth), top + (height - clientHeight) / 2);
  }, [left, top, width, height]);
  return (
    <div class="close-up" ref={pane}>
      <div style={{ width: `${props.screenshot.width}px` }}>
        <Picture {...props} />
      </div>
    </div>
  );
}
