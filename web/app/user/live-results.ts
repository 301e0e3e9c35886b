import { useDocumentVisibility } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { MINUTE } from '../../../lib/time.ts';
import type { Activity, FraudScore } from '../../../schemas/records.ts';
import { at, everyItem, queries } from '../api.ts';

type Row = Pick<Activity, 'device' | 'start'>;

const LISTS = { activity: 'activities', 'fraud-score': 'fraud-scores' };

/** A user's rows in the span that ends at `to`. Live events add to them, and a new reading drops the old. */
function useRows<Item>(user: string, list: string, spanMs: number, to: number) {
  return useQuery({
    queryKey: ['rows', user, list, spanMs],
    queryFn: () =>
      everyItem<Item>(
        at`v1/users/${user}/${list}?limit=10000&from=${Math.max(0, Math.floor(to - spanMs - MINUTE))}`,
      ),
    refetchInterval: MINUTE,
  });
}

/** The labels, from windows or from bouts, and the scores of a span. */
export function useLiveResults(user: string, labels: 'activities' | 'bouts', spanMs: number, to: number) {
  // A browser has six connections to a host for all its tabs, so a hidden one lets go.
  const isVisible = useDocumentVisibility() === 'visible';
  useEffect(() => {
    if (!isVisible) return undefined;
    const source = new EventSource(at`v1/live?user=${user}`);
    for (const name of ['open', 'gap']) {
      source.addEventListener(name, () => void queries.invalidateQueries({ queryKey: ['rows', user] }));
    }
    for (const [name, list] of Object.entries(LISTS)) {
      source.addEventListener(name, ({ data }) => {
        const row: Row = JSON.parse(data);
        const isOther = ({ device, start }: Row) => device !== row.device || start !== row.start;
        queries.setQueriesData<Row[]>(
          { queryKey: ['rows', user, list], type: 'active' },
          (rows) => rows && [...rows.filter(isOther), row].toSorted((a, b) => a.start - b.start),
          // Not counted as a reading, which would put off the next one for ever.
          { updatedAt: 0 },
        );
      });
    }
    return () => source.close();
  }, [user, isVisible]);
  return {
    labels: useRows<Pick<Activity, 'device' | 'label' | 'start' | 'end'>>(user, labels, spanMs, to),
    scores: useRows<FraudScore>(user, 'fraud-scores', spanMs, to),
  };
}
