import { BarChart } from '@mantine/charts';
import { Group, NumberInput } from '@mantine/core';
import { BookOpen } from 'lucide-react';
import type { LedgerDay } from '../../../schemas/records.ts';
import { at, useList } from '../api.ts';
import { day, number } from '../format.ts';
import { Decide } from '../parts/ask.tsx';
import { More, Rows, Section } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useMay } from '../session.tsx';
import { STATUSES } from '../vocabulary.ts';

const SHARES = (['credited', 'pending', 'withheld'] as const).map((status) => ({
  name: `${status}Steps` as const,
  label: STATUSES[status].name,
  color: `${STATUSES[status].color}.5`,
}));

export function Ledger({ user }: { user: string }) {
  const may = useMay();
  const list = useList<LedgerDay>(at`v1/users/${user}/ledger?newestFirst=true&limit=7`);
  const adjust = (
    <Decide
      verb="Adjust"
      title={`Adjust the credit of ${user}`}
      effect="A negative number takes credit away. The next payout settles it."
      path={at`v1/users/${user}/adjustments`}
      terms={({ steps, seconds }) => ({ steps: Number(steps), seconds: Number(seconds) })}
      noteRequired
    >
      <Group grow>
        <NumberInput name="steps" label="Steps" defaultValue={0} allowDecimal={false} data-autofocus />
        <NumberInput name="seconds" label="Seconds" defaultValue={0} allowDecimal={false} />
      </Group>
    </Decide>
  );
  return (
    <Section title="Ledger" about="Steps by day" actions={may('reviewer') && adjust}>
      <Loaded query={list} empty={<Empty Icon={BookOpen} title="No exercise yet" />}>
        {(days) => (
          <>
            <BarChart
              h={190}
              withLegend
              legendProps={{ height: 36 }}
              type="stacked"
              data={days.toReversed().map((row) => ({ ...row, date: day(row.start) }))}
              dataKey="date"
              series={SHARES}
              maxBarWidth={36}
              valueFormatter={number}
              yAxisProps={{ width: 48, tickCount: 3 }}
            />
            <Rows
              dense
              items={days}
              keyOf={(row) => row.day}
              columns={[
                { name: 'Day', cell: ({ start }) => day(start) },
                ...SHARES.map(({ name, label }) => ({
                  name: label,
                  right: true,
                  cell: (row: LedgerDay) => number(row[name]),
                })),
              ]}
            />
          </>
        )}
      </Loaded>
      <More list={list} />
    </Section>
  );
}
