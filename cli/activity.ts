import { trainActivity, type Report, type TrainingOptions } from '../lib/activity/train.ts';

interface Printing {
  json?: boolean;
}

export async function trainProfile(data: string, options: TrainingOptions & Printing): Promise<void> {
  print(await trainActivity(data, options), options);
}

function print({ figures, text }: Report, { json }: Printing): void {
  console.log(json ? figures.map((figure) => JSON.stringify(figure)).join('\n') : text);
}
