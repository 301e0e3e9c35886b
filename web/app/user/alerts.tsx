import { Button } from '@mantine/core';
import { Link } from 'wouter';
import type { Alert } from '../../../schemas/records.ts';
import { at, useList } from '../api.ts';
import { dateTime, number, words } from '../format.ts';
import { More, Rows, Section } from '../parts/layout.tsx';
import { Mark } from '../parts/marks.tsx';
import { useMay } from '../session.tsx';
import { CASES } from '../vocabulary.ts';

export function Alerts({ user }: { user: string }) {
  const may = useMay();
  const list = useList<Alert>(at`v1/alerts?user=${user}&newestFirst=true&limit=5`);
  if (!list.data?.length) return null;
  const evidence = ({ id }: Alert) =>
    may('reviewer') && (
      <Button component={Link} href={at`/review/${id}`} size="xs" variant="default">
        See the evidence
      </Button>
    );
  return (
    <Section title="Alerts">
      <Rows
        items={list.data}
        keyOf={({ id }) => id}
        columns={[
          { name: 'Kind', cell: ({ kind }) => <Mark look={CASES[kind]} /> },
          { name: 'From', cell: ({ start }) => dateTime(start) },
          { name: 'State', cell: ({ state }) => words(state) },
          { name: 'Steps at stake', right: true, cell: ({ stakeSteps }) => number(stakeSteps) },
          { name: '', right: true, cell: evidence },
        ]}
      />
      <More list={list} />
    </Section>
  );
}
