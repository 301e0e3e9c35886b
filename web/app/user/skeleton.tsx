import { Group, Text } from '@mantine/core';
import type { Pose } from '../../../schemas/records.ts';
import { at } from '../api.ts';
import { clockSeconds, sure, words } from '../format.ts';
import { Section } from '../parts/layout.tsx';
import { useNewest } from './repetitions.tsx';

const VIEWS = { Front: 0, Side: 2 };

export function Skeleton({ user }: { user: string }) {
  const [pose] = useNewest<Pose>(at`v1/users/${user}/poses?newestFirst=true&limit=1`);
  if (!pose) return null;
  return (
    <Section title={words(pose.label)} about={`${sure(pose.confidence)}, at ${clockSeconds(pose.start)}`}>
      <Group justify="center" wrap="nowrap" gap={0}>
        {Object.entries(VIEWS).map(([name, across]) => (
          <figure key={name} className="pose">
            <Figure pose={pose} across={across} />
            <Text component="figcaption" size="xs" c="dimmed" ta="center">
              {name}
            </Text>
          </figure>
        ))}
      </Group>
    </Section>
  );
}

/** Scaled by the length of all its bones, which no pose changes, and stood on the floor. */
function Figure({ pose: { positions, parents, label }, across }: { pose: Pose; across: number }) {
  const joints = parents.map((_, joint) => positions.slice(3 * joint, 3 * joint + 3));
  const bones = parents.flatMap((parent, joint) => (parent < 0 ? [] : [[joints[parent], joints[joint]]]));
  const length = bones.reduce(
    (sum, [a, b]) => sum + Math.hypot(...a.map((value, axis) => value - b[axis])),
    0,
  );
  const floor = Math.min(...joints.map(([, y]) => y));
  const scale = 200 / (length || 1);
  const pointOf = (joint: number[]) => `${joint[across] * scale} ${(floor - joint[1]) * scale}`;
  return (
    <svg viewBox="-52 -104 104 108" role="img" aria-label={`A skeleton: ${words(label)}`}>
      <path className="floor" d="M-40 2.5h80" />
      <path className="bones" d={bones.map(([a, b]) => `M${pointOf(a)}L${pointOf(b)}`).join('')} />
      <path className="joints" d={joints.map((joint) => `M${pointOf(joint)}h0`).join('')} />
    </svg>
  );
}
