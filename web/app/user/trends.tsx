import { CompositeChart } from '@mantine/charts';
import { Title } from '@mantine/core';
import { ChartSpline } from 'lucide-react';
import type { Page } from '../../../lib/store/store.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Trend } from '../../../lib/workbench/trends.ts';
import { at, useAnswer } from '../api.ts';
import { date, number, percent, words } from '../format.ts';
import { Section } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { axisOf } from '../parts/timeline.tsx';

const MEASURES = {
  cadence: { name: 'cadence, in steps a minute', format: number },
  symmetry: { name: 'symmetry of left and right', format: percent },
};

export function Trends({ user }: { user: string }) {
  const { data, error } = useAnswer<Page<Trend>>(at`v1/users/${user}/trends`, {
    refetchInterval: MINUTE / 2,
  });
  const trends = data?.items.filter(({ points }) => points.length > 1);
  const nothing = (
    <Empty Icon={ChartSpline} title="No trend yet">
      It takes exercise on several days.
    </Empty>
  );
  return (
    <Section title="Gait trends" about="A dot for each day, and the trend with its band of doubt">
      <Loaded query={{ data: trends, error }} empty={nothing}>
        {(items) => items.map((trend) => <Chart key={trend.measure + trend.label} {...trend} />)}
      </Loaded>
    </Section>
  );
}

function Chart({ measure, label, points, curve }: Trend) {
  const { name, format } = MEASURES[measure];
  const { from, to, ticks } = axisOf(points[0].time, points.at(-1)!.time, date, points[0].time);
  const data = [
    ...points.map(({ time, value }) => ({ time, day: value })),
    ...curve.map(({ time, value, low, high }) => ({ time, trend: value, band: [low, high] })),
  ].toSorted((a, b) => a.time - b.time);
  return (
    <div>
      <Title order={3} mb="xs">
        {words(label)} {name}
      </Title>
      <CompositeChart
        h={150}
        data={data}
        dataKey="time"
        series={[
          { name: 'band', type: 'area', color: 'brand.4' },
          { name: 'trend', type: 'line', color: 'brand.6' },
          { name: 'day', type: 'line', color: 'dark.3' },
        ]}
        withTooltip={false}
        areaProps={{ stroke: 'none', dot: false, activeDot: false }}
        lineProps={(series) => (series.name === 'day' ? { strokeWidth: 0 } : { dot: false })}
        valueFormatter={format}
        xAxisProps={{
          type: 'number',
          domain: [from, to],
          ticks,
          tickFormatter: date,
          padding: { left: 12, right: 12 },
        }}
        yAxisProps={{ domain: ['auto', 'auto'], width: 48, tickCount: 3 }}
      />
    </div>
  );
}
