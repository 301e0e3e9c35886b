import { Button, Text, TextInput } from '@mantine/core';
import { Download, Wallet } from 'lucide-react';
import type { PayoutRun } from '../../../services/api/rewards/answers.ts';
import { at, call, useList } from '../api.ts';
import { dateTime, duration, number } from '../format.ts';
import { Ask } from '../parts/ask.tsx';
import { More, Rows, Section } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useMay } from '../session.tsx';

export function Payouts() {
  const may = useMay();
  const list = useList<PayoutRun>('v1/payouts?newestFirst=true&limit=10');
  const start = (
    <Ask
      verb="Run payout"
      variant="filled"
      title="Run a payout"
      effect="It pays all credit that no earlier run paid, and never changes afterwards. The name of an earlier run pays nothing more."
      run={({ id }) => call('PUT', at`v1/payouts/${id.trim()}?limit=1`, {})}
    >
      <TextInput
        name="id"
        label="Name"
        defaultValue={new Date().toLocaleDateString('sv')}
        required
        data-autofocus
      />
    </Ask>
  );
  return (
    <Section title="Payout runs" about="Each pays what no earlier run paid" actions={may() && start}>
      <Loaded query={list} empty={<Empty Icon={Wallet} title="No payout has run yet" />}>
        {(items) => (
          <Rows
            items={items}
            keyOf={({ id }) => id}
            columns={[
              { name: 'Run', cell: ({ id }) => <b>{id}</b> },
              { name: 'When', cell: ({ time }) => dateTime(time) },
              { name: 'Users', right: true, cell: ({ users }) => number(users) },
              { name: 'Time', right: true, cell: ({ creditedSeconds }) => duration(creditedSeconds) },
              { name: 'Steps', right: true, cell: ({ creditedSteps }) => number(creditedSteps) },
              { name: '', right: true, cell: (run) => <Rowsheet {...run} /> },
            ]}
          />
        )}
      </Loaded>
      <More list={list} />
    </Section>
  );
}

function Rowsheet({ id, finished }: PayoutRun) {
  if (!finished)
    return (
      <Text size="xs" c="dimmed">
        Unfinished: run it again by this name
      </Text>
    );
  return (
    <Button
      component="a"
      href={at`v1/payouts/${id}?format=csv`}
      download
      size="xs"
      variant="default"
      leftSection={<Download size={14} />}
    >
      CSV
    </Button>
  );
}
