export interface EvaluateOptions {
  profile: string;
  seed: number;
  json?: boolean;
}

/** Models of the public motion sets have protocols of their own; the workbench measures every other. */
export async function evaluate(data: string, options: EvaluateOptions): Promise<void> {
  switch (options.profile) {
    default:
      return (await import('./workbench.ts')).evaluateTable(data, options);
  }
}
