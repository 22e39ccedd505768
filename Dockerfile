FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --pack-destination /tmp
WORKDIR /app
RUN echo '{"private":true,"allowScripts":{"better-sqlite3":true}}' > package.json && npm install /tmp/hookwell-*.tgz

FROM node:24-bookworm-slim
COPY --from=build /app /app
RUN mkdir /data && chown node:node /data
USER node
WORKDIR /data
VOLUME /data
ENV PATH=/app/node_modules/.bin:$PATH HOOKWELL_HOST=0.0.0.0
EXPOSE 8787
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then((response) => process.exit(response.ok ? 0 : 1))"]
ENTRYPOINT ["hookwell"]
CMD ["serve"]
