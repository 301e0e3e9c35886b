import { Page } from '../parts/layout.tsx';
import { Payouts } from './payouts.tsx';
import { Pending } from './pending.tsx';

export function CreditPage() {
  return (
    <Page title="Credit" about="Verified exercise is paid in runs. What no check has settled waits here.">
      <Payouts />
      <Pending />
    </Page>
  );
}
