import { Anchor, Badge, Group, Text, ThemeIcon } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { at } from '../api.ts';
import type { Look } from '../vocabulary.ts';

export function Mark({ look: { name, Icon, color } }: { look: Look }) {
  return (
    <Badge color={color} size="lg" px={8} miw="max-content" leftSection={<Icon size={14} />}>
      {name}
    </Badge>
  );
}

/** An icon beside a name, with a smaller line under it. */
export function Tile({ look: { name, Icon, color }, children }: { look: Look; children: ReactNode }) {
  return (
    <Group gap="sm" wrap="nowrap" miw={0}>
      <ThemeIcon color={color} variant="light" size={34}>
        <Icon size={18} />
      </ThemeIcon>
      <div className="shrinks">
        <Text size="sm" fw={550} lh={1.3} truncate>
          {name}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {children}
        </Text>
      </div>
    </Group>
  );
}

export function UserLink({ user }: { user: string }) {
  return (
    <Anchor component={Link} href={at`/users/${user}`} inherit fw={600} title={user} className="user-link">
      {user}
    </Anchor>
  );
}
