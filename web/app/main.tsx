import '@fontsource-variable/inter/wght.css';
import '@mantine/core/styles.css';
import '@mantine/charts/styles.css';
import './style.css';
import './pictures.css';
import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { queries } from './api.ts';
import { SignedIn } from './session.tsx';
import { Shell } from './shell.tsx';
import { theme, variables } from './theme.ts';

createRoot(document.getElementById('root')!).render(
  <MantineProvider theme={theme} cssVariablesResolver={variables} defaultColorScheme="auto">
    <QueryClientProvider client={queries}>
      <Router hook={useHashLocation}>
        <SignedIn>
          <Shell />
        </SignedIn>
      </Router>
    </QueryClientProvider>
  </MantineProvider>,
);
