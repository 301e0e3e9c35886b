import { expect, it, vi } from 'vitest';
import { Returns } from './busy.ts';

it('spreads a crowd of uploads over up to half a minute, and forgets the crowd afterwards', () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const returns = new Returns();
  const wait = () => returns.putOff('Busy.', 1 << 20).retryAfterSeconds;
  const waits = Array.from({ length: 1000 }, wait);
  expect(waits[0]).toBeLessThanOrEqual(3);
  expect(waits[100]).toBeGreaterThanOrEqual(10);
  expect(Math.max(...waits)).toBeLessThanOrEqual(33);
  now.mockReturnValue(31_000);
  expect(wait()).toBeLessThanOrEqual(3);
  now.mockRestore();
});
