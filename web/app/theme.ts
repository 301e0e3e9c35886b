import { Badge, Button, Card, createTheme, Modal, type CSSVariablesResolver } from '@mantine/core';

const chart = {
  strokeDasharray: '0',
  gridColor: 'var(--line)',
  gridProps: { syncWithTicks: true },
  tickLine: 'none',
};

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  primaryColor: 'brand',
  primaryShade: 8,
  defaultRadius: 'md',
  respectReducedMotion: true,
  cursorType: 'pointer',
  colors: {
    brand: [
      '#e8f7f4',
      '#cdeee8',
      '#9fdfd3',
      '#6bcdbc',
      '#3fb9a5',
      '#1fa38e',
      '#169684',
      '#108877',
      '#0b7a6b',
      '#054a41',
    ],
    dark: [
      '#e2e8f0',
      '#c3ccd9',
      '#9aa6b8',
      '#6b778a',
      '#2c3644',
      '#232c39',
      '#171e29',
      '#10161f',
      '#0c1118',
      '#080c11',
    ],
  },
  headings: {
    fontWeight: '650',
    sizes: { h1: { fontSize: '1.625rem' }, h2: { fontSize: '1rem' }, h3: { fontSize: '0.875rem' } },
  },
  components: {
    // By name, so that the chart library stays out of the first download.
    ...Object.fromEntries(
      ['LineChart', 'BarChart', 'CompositeChart'].map((name) => [name, { defaultProps: chart }]),
    ),
    Badge: Badge.extend({ defaultProps: { variant: 'light', radius: 'sm', tt: 'none', fw: 600, fz: 'xs' } }),
    Button: Button.extend({ defaultProps: { fw: 550 } }),
    Card: Card.extend({ defaultProps: { withBorder: true, radius: 'lg', padding: 'lg' } }),
    Modal: Modal.extend({
      defaultProps: {
        centered: true,
        overlayProps: { backgroundOpacity: 0.35 },
        closeButtonProps: { 'aria-label': 'Close' },
      },
    }),
  },
});

export const variables: CSSVariablesResolver = ({ colors: { dark } }) => ({
  variables: {},
  light: {
    '--page': '#f4f6f8',
    '--surface': '#fff',
    '--line': '#e3e7ed',
    '--track': '#eef1f5',
    // Mantine's own shades for these are too pale to read.
    '--mantine-color-yellow-light-color': '#7a5200',
    '--mantine-color-orange-light-color': '#9c3a00',
    '--mantine-color-red-light-color': '#b01e1e',
    '--mantine-color-lime-light-color': '#3f6608',
    '--mantine-color-error': '#b01e1e',
    '--mantine-color-dimmed': '#5b6778',
    '--mantine-color-text': '#141b26',
  },
  dark: {
    '--page': dark[8],
    '--surface': dark[7],
    '--line': dark[4],
    '--track': dark[5],
    '--mantine-color-brand-light': '#12403a',
    '--mantine-color-brand-light-hover': '#175049',
  },
});
