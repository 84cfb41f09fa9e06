# From the repository's root: docker build -f docker/Dockerfile -t latentry .
FROM python:3.15-slim AS build
COPY . /source
RUN python -m venv /opt/latentry && /opt/latentry/bin/pip install --no-cache-dir /source

FROM python:3.15-slim
# Graphviz needs a font to measure and draw labels.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fontconfig fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 latentry \
    && install -d -o latentry /data
COPY --from=build /opt/latentry /opt/latentry
ENV PATH=/opt/latentry/bin:$PATH
USER latentry
WORKDIR /data
ENTRYPOINT ["latentry"]
CMD ["--help"]
