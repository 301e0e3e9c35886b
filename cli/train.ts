export interface TrainOptions {
  profile: string;
  out: string;
  seed: number;
  json?: boolean;
}

/** Models of the public motion sets have recipes of their own; the workbench trains every other. */
export async function train(data: string, options: TrainOptions): Promise<void> {
  switch (options.profile) {
    default:
      return (await import('./workbench.ts')).trainTable(data, options);
  }
}
