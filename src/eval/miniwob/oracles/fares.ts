import type { AnyAction } from '../../../core/action.ts';
import type { PageElement } from '../../../core/observation.ts';
import { click } from '../../oracle-actions.ts';
import { notShown, type View } from '../../oracle-view.ts';

/** Books the cheapest, dearest, shortest or longest of the journeys on offer. */
export function bestFare(view: View): AnyAction {
  const durations = [...view.text.matchAll(/(\d+)h (\d+)m/g)].map(([, h, m]) => Number(h) * 60 + Number(m));
  const price = ({ name }: PageElement): number => Number(name.split('$')[1]);
  const offers = view.all('button', /\$\d/);
  const figures = /shortest|longest/.test(view.goal) ? durations : offers.map(price);
  const best = /shortest|cheapest/.test(view.goal) ? Math.min(...figures) : Math.max(...figures);
  return click(offers[figures.indexOf(best)] ?? notShown('fares'));
}
