# From the repository's root: docker build -f deploy/Dockerfile -t truestride .
ARG NODE=22.22.3

FROM node:${NODE}-bookworm AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build
# Builds SQLite.
RUN npx tsx scripts/native.ts
RUN sh deploy/pack.sh /app

FROM node:${NODE}-bookworm-slim
COPY --from=build /app /app
RUN ln -s /app/dist/cli/main.js /usr/local/bin/truestride && install -d -o node -g node /data
USER 1000:1000
WORKDIR /data
ENV NODE_ENV=production TRUESTRIDE_HOST=0.0.0.0 TRUESTRIDE_DATA_DIR=/data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["truestride"]
CMD ["start"]
