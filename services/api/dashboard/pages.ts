import files from '@fastify/static';
import type { Server } from '../../../lib/http/server.ts';
import { packagePath } from '../../../lib/package.ts';

const POLICY = [
  "default-src 'self'",
  // The UI library writes its theme into style elements.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

/** The built pages. They hold no data, so they need no token. */
export async function servePages(http: Server): Promise<void> {
  await http.register(files, {
    root: packagePath('dist/web'),
    redirect: true,
    cacheControl: false,
    setHeaders(response, path) {
      response.setHeader('content-security-policy', POLICY);
      response.setHeader('x-content-type-options', 'nosniff');
      // Every other file has its hash in its name.
      response.setHeader(
        'cache-control',
        path.endsWith('.html') ? 'no-cache' : 'max-age=31536000, immutable',
      );
    },
  });
}
