import { Group } from '@mantine/core';
import { CheckCheck } from 'lucide-react';
import type { PendingCredit } from '../../../services/api/rewards/answers.ts';
import { at, useList } from '../api.ts';
import { ago, date, duration, number, words } from '../format.ts';
import { Decide } from '../parts/ask.tsx';
import { More, Rows, Section } from '../parts/layout.tsx';
import { Mark, UserLink } from '../parts/marks.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useMay } from '../session.tsx';
import { STATUSES } from '../vocabulary.ts';

export function Pending() {
  const may = useMay();
  const list = useList<PendingCredit>('v1/pending?limit=50');
  return (
    <Section
      title="Pending credit"
      about="Neither paid nor forfeited until a check, a reviewer or the deadline settles it"
    >
      <Loaded query={list} empty={<Empty Icon={CheckCheck} title="Nothing is pending" />}>
        {(items) => (
          <Rows
            items={items}
            keyOf={({ user }) => user}
            columns={[
              { name: 'User', cell: ({ user }) => <UserLink user={user} /> },
              {
                name: 'Why',
                cell: ({ shares }) => words([...new Set(shares.map(({ reason }) => reason))].join(', ')),
              },
              { name: 'Oldest', cell: ({ pendingSince }) => ago(pendingSince) },
              {
                name: 'Deadline',
                cell: ({ shares, due }) =>
                  shares.some(({ status }) => status === 'review') ? (
                    <Mark look={STATUSES.review} />
                  ) : (
                    date(due)
                  ),
              },
              { name: 'Time', right: true, cell: ({ pendingSeconds }) => duration(pendingSeconds) },
              { name: 'Steps', right: true, cell: ({ pendingSteps }) => number(pendingSteps) },
              { name: '', right: true, cell: ({ user }) => may('reviewer') && <SettlePending user={user} /> },
            ]}
          />
        )}
      </Loaded>
      <More list={list} />
    </Section>
  );
}

export function SettlePending({ user, onDone }: { user: string; onDone?(): void }) {
  const path = at`v1/users/${user}/pending`;
  return (
    <Group gap="xs" wrap="nowrap" display="inline-flex">
      <Decide
        verb="Credit"
        title={`Credit ${user}`}
        effect="All that is pending in their finished bouts is credited, and the next payout pays it."
        path={`${path}/credit`}
        onDone={onDone}
      />
      <Decide
        verb="Withhold"
        color="red"
        title={`Withhold from ${user}`}
        effect="All that is pending in their finished bouts is withheld."
        path={`${path}/withhold`}
        onDone={onDone}
      />
    </Group>
  );
}
