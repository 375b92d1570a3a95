# A base image for projects. Run `make wheel` first; docs/install.md has the rest.
FROM python:3.11-slim-bookworm

COPY dist/interlace_c-*manylinux*.whl /tmp/wheels/
RUN python3 -m venv /opt/interlace \
 && /opt/interlace/bin/pip install --no-cache-dir "$(ls /tmp/wheels/*.whl)[postgres,sources]" \
 && useradd --uid 1000 --create-home interlace \
 && install -d -o interlace /project /project/.interlace
ENV PATH=/opt/interlace/bin:/usr/local/bin:/usr/bin:/bin

USER 1000
WORKDIR /project
EXPOSE 8000
ENTRYPOINT ["interlace"]
CMD ["serve", "--host", "0.0.0.0"]
