# The Python that constraints.txt is tested with.
FROM python:3.11-slim-bookworm AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-deps --wheel-dir /wheels .

FROM python:3.11-slim-bookworm
# OSMesa draws MuJoCo's pictures without a display; g++ compiles the updates of long runs.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libosmesa6 libgl1 g++ \
    && rm -rf /var/lib/apt/lists/*

# Empty takes PyPI's torch, which brings CUDA along.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt /tmp/constraints.txt
RUN pip install --no-cache-dir ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} \
    $(grep '^torch==' /tmp/constraints.txt)
COPY --from=wheel /wheels /tmp/wheels
RUN pip install --no-cache-dir --constraint /tmp/constraints.txt \
    "$(echo /tmp/wheels/*.whl)[box2d,mujoco,onnx]"

RUN useradd --create-home --uid 1000 gymdeck && install -d -o gymdeck -m 700 /data /cache
USER gymdeck
WORKDIR /home/gymdeck
ENV GYMDECK_HOST=0.0.0.0 GYMDECK_PORT=8420 GYMDECK_NO_BROWSER=1
ENV GYMDECK_DATA=/data GYMDECK_CACHE=/cache MUJOCO_GL=osmesa
EXPOSE 8420
ENTRYPOINT ["gymdeck"]
CMD ["serve"]
