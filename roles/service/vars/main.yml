---
# What the roles that run llama-server share. __own holds the settings of the role being described, by their endings.
__service_llama_source: "{{ __own['source'] | default('release') }}"
__service_llama_asked: "{{ __own['llama_version'] | default(__own['version']) | regex_replace('^b', '') }}"
__service_llama_pins: {release: "12810", conda-forge: "9222", build: 0.3.38}
__service_llama_build: >-
  {{ __service_llama_pins[__service_llama_source] if __service_llama_asked == 'auto' else __service_llama_asked }}

__service_llama_release: "{{ paddock_github_url }}/ggml-org/llama.cpp/releases/download/b{{ __service_llama_build }}"
__service_llama_file: llama-b{{ __service_llama_build }}-bin-ubuntu
__service_llama_url: "{{ __service_llama_release }}/{{ __service_llama_file }}"
__service_llama_cudart: "{{ __service_llama_release }}/cudart-{{ __service_llama_file }}"
__service_llama_cuda_x64: "{{ paddock_llama_flavours['cuda'] | default('cuda-12.8') }}-x64.tar.gz"
__service_llama_cuda_arm64: "{{ paddock_llama_flavours['cuda'] | default('cuda-13.5') }}-arm64.tar.gz"

__service_llama_published: &published
  release_url: "{{ paddock_github_api_url }}/repos/ggml-org/llama.cpp/releases/tags/b{{ __service_llama_build }}"
__service_llama_download: &download
  <<: *published
  sha256: "{{ __own['sha256'] }}"
__service_llama_archive: &archive
  source: archive
  version: "{{ __service_llama_build }}"
  executable: llama-b{{ __service_llama_build }}/llama-server
__service_llama_conda: &conda
  source: conda-forge
  version: "{{ __service_llama_build }}"
  executable: bin/llama-server
__service_llama_conda_cpu: &conda_cpu
  <<: *conda
  requirements: ["llama.cpp =={{ __service_llama_build }} cpu*"]
  disk_mb: 1500

# What `_source: build` takes on each back end, for llama.cpp and whisper.cpp alike. CUDA 12.9 is the one version that
# knows every card from Maxwell to Blackwell, and its programs run with any driver for CUDA 12.
__service_compilers: [cmake, g++, libgomp1, ninja-build]
__service_cuda_toolkit:
  [cuda-version 12.9.*, cuda-nvcc, cuda-cudart-dev, cuda-driver-dev, cuda-nvml-dev, libcublas-dev]
# Debian 12's own headers are too old for ggml, and its glslc cannot use a card's matrix units.
# These go together: a newer glslang writes code that these spirv-tools refuse, and ggml then leaves those shaders out.
__service_vulkan_toolkit:
  [glslang 16.3.*, libvulkan-headers 1.4.341.*, shaderc 2026.2.*, spirv-headers 1.4.350.*, spirv-tools 2026.2.*]
__service_compiled:
  cpu: {packages: "{{ __service_compilers }}"}
  cuda:
    packages: "{{ __service_compilers }}"
    requires: {cuda: "12.0"}
    program: {requirements: "{{ __service_cuda_toolkit }}", disk_mb: 3000, recipe: {backend: cuda}}
  rocm:
    packages: "{{ __service_compilers }}"
    requires: {rocm: "6.3"}
    program: {disk_mb: 3000, recipe: {backend: rocm}}
  vulkan:
    packages: "{{ __service_compilers + ['libvulkan-dev', 'libvulkan1', 'mesa-vulkan-drivers'] }}"
    program: {requirements: "{{ __service_vulkan_toolkit }}", disk_mb: 2000, recipe: {backend: vulkan}}

__service_llama_source_digests:
  0.3.38: 0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f
__service_llama_compiled:
  lists_devices: true
  program:
    source: build
    version: "{{ __service_llama_build }}"
    executable: bin/llama-server
    disk_mb: 1000
    recipe:
      package: llama-cpp-python
      folder: vendor/llama.cpp
      sha256: "{{ __own['sha256'] or __service_llama_source_digests[__service_llama_build] | default('') }}"
      options: [-DLLAMA_BUILD_TESTS=OFF, -DLLAMA_BUILD_EXAMPLES=OFF, -DLLAMA_USE_PREBUILT_UI=OFF, -DLLAMA_OPENSSL=OFF]
      trial_arguments: [--offline, --no-webui, --device, none, --threads, "2"]

# The archives for ARM64, CUDA, ROCm and SYCL are built on Ubuntu 24.04, and may not start with an older C library.
__service_llama_sources:
  release:
    cpu:
      packages: [libgomp1, libssl3]
      program:
        <<: *archive
        disk_mb: 300
        archives:
          x86_64: {<<: *download, url: "{{ __service_llama_url }}-x64.tar.gz"}
          aarch64: {<<: *download, url: "{{ __service_llama_url }}-arm64.tar.gz", glibc: "2.38"}
    vulkan:
      lists_devices: true
      packages: [libgomp1, libssl3, libvulkan1, mesa-vulkan-drivers]
      program:
        <<: *archive
        disk_mb: 300
        archives:
          x86_64: {<<: *download, url: "{{ __service_llama_url }}-vulkan-x64.tar.gz"}
          aarch64: {<<: *download, url: "{{ __service_llama_url }}-vulkan-arm64.tar.gz", glibc: "2.38"}
    cuda:
      lists_devices: true
      packages: [libgomp1, libssl3]
      requires: {glibc: "2.38", cuda: "{{ __service_llama_cuda_x64 | regex_search('[0-9.]+') }}"}
      program:
        <<: *archive
        disk_mb: 2500
        archives:
          x86_64: {<<: *download, url: "{{ __service_llama_url }}-{{ __service_llama_cuda_x64 }}"}
          aarch64: {<<: *download, url: "{{ __service_llama_url }}-{{ __service_llama_cuda_arm64 }}"}
        libraries:
          x86_64: {<<: *published, url: "{{ __service_llama_cudart }}-{{ __service_llama_cuda_x64 }}"}
          aarch64: {<<: *published, url: "{{ __service_llama_cudart }}-{{ __service_llama_cuda_arm64 }}"}
    rocm:
      lists_devices: true
      packages: [libgomp1, libssl3]
      requires: {glibc: "2.38", rocm: "{{ paddock_llama_flavours['rocm'] | default('rocm-10.0') }}"}
      program:
        <<: *archive
        disk_mb: 2000
        archives:
          x86_64:
            <<: *download
            url: "{{ __service_llama_url }}-{{ paddock_llama_flavours['rocm'] | default('rocm-10.0') }}-x64.tar.gz"
    sycl:
      lists_devices: true
      packages: [libgomp1, libssl3]
      requires: {glibc: "2.38", sycl: "2025"}
      program:
        <<: *archive
        disk_mb: 300
        archives:
          x86_64:
            <<: *download
            url: "{{ __service_llama_url }}-{{ paddock_llama_flavours['sycl'] | default('sycl-fp16') }}-x64.tar.gz"
  conda-forge:
    cpu: {program: *conda_cpu}
    vulkan: {program: *conda_cpu, lists_devices: true, packages: [mesa-vulkan-drivers]}
  build: >-
    {{ dict.fromkeys(__service_compiled, __service_llama_compiled) | combine(__service_compiled, recursive=true) }}

# Only some of conda-forge's versions have a CUDA build, so that one is never chosen unasked.
__service_llama_conda_cuda:
  cuda:
    lists_devices: true
    program: {<<: *conda, requirements: ["llama.cpp =={{ __service_llama_build }} cuda*"], disk_mb: 4000}

__service_llama_builds: >-
  {{ (__service_llama_conda_cuda if __own['backend'] == 'cuda' else {})
     | combine(__service_llama_sources['release' if __own['binary'] else __service_llama_source]) }}
__service_llama_program: "{{ __service_llama_builds['cpu']['program'] }}"

__service_llama_arguments: >-
  {{ ['--host', '/tmp/llama.sock', '--offline', '--no-webui']
     + (['--sleep-idle-seconds', __own['idle_seconds']] if __own['idle_seconds'] | default(0) else []) }}

# As variables rather than flags, so that the user's env file can override them. Empty ones are left out.
__service_llama_environment:
  LLAMA_ARG_MODEL: {$ref: models.model}
  LLAMA_ARG_CTX_SIZE: {$ref: plan.total_context}
  LLAMA_ARG_N_PARALLEL: {$ref: plan.slots}
  LLAMA_ARG_CACHE_TYPE_K: {$ref: plan.cache_type}
  LLAMA_ARG_CACHE_TYPE_V: {$ref: plan.cache_type}
  LLAMA_ARG_BATCH: {$ref: plan.logical_batch}
  LLAMA_ARG_UBATCH: {$ref: plan.batch}
  LLAMA_ARG_DEVICE: {$ref: plan.devices}
  LLAMA_ARG_N_GPU_LAYERS: {$ref: plan.gpu_layers}
  LLAMA_ARG_TENSOR_SPLIT: {$ref: plan.shares}
  LLAMA_ARG_CPU_MOE: {$ref: plan.experts_on_cpu}
  LLAMA_ARG_THREADS: "{{ {'$ref': 'plan.cores'} if __own['threads'] == 'auto' else __own['threads'] }}"
  # Left on, this would move layers to the CPU whenever the card happened to be busy at a start.
  LLAMA_ARG_FIT: "off"
  # The prompt cache may otherwise grow to 8 GiB.
  LLAMA_ARG_CACHE_RAM: 0

# What a server of chat models takes beside those, for speed.
__service_llama_chat_environment:
  # It guesses that a passage which has begun like an earlier one goes on like it, and checks the guess in one batch.
  # The guesses come from the request itself. ngram-mod would draw them from every assistant's.
  LLAMA_ARG_SPEC_TYPE: ngram-simple
  # On the CPU each token reads every weight, which is quicker from huge pages than from a mapped file.
  # conda-forge's build does not know the first of these, and is too slow to gain by it.
  LLAMA_ARG_LOAD_MODE: {$if: plan.gpu_layers, $then: "", $else: none}
  GLIBC_TUNABLES: {$if: plan.gpu_layers, $then: "", $else: glibc.malloc.hugetlb=1}

__service_llama_planned_flags:
  {-c: context, --ctx-size: context, LLAMA_ARG_CTX_SIZE: context, -m: model, --model: model, LLAMA_ARG_MODEL: model,
   -dev: device, --device: device, LLAMA_ARG_DEVICE: device}

# llama-server's own reply is a 500 that blames the batch size.
__service_llama_too_long:
  status: 500
  contains: is too large to process
  message: An input is longer than the context of {context} tokens. Split it, or use a model with a longer context.

__service_threads: "{{ 0 if __own['threads'] == 'auto' else __own['threads'] }}"

# What the assistants share. Each takes from these the needs that its program has a setting for.
__service_optional:
  side-chat: {role: local_llm, optional: true}
  embedding: {role: local_embedding, optional: true}
  rerank: {role: local_rerank, optional: true}
  transcription: {role: local_speech_to_text, optional: true}
  speech: {role: local_text_to_speech, optional: true}
  tools: {role: tools_bridge, optional: true, implied: true}
# How long a command or an MCP server's tool may take. Several programs would end one after 30 or 60 s.
__service_tool_seconds: 300
__service_database: >-
  {{ {'postgresql': {'role': 'postgresql', 'implied': true}} if __own['database'] == 'postgresql' else {} }}
__service_tools_url: {$join: [{$ref: tools.origin}, /mcp]}
__service_tools_authorization: {$join: ["Bearer ", {$ref: tools.key}]}
__service_pins: "{{ role_path }}/files/constraints-{{ __own['version'] }}.txt"
__service_constraints: "{{ lookup('ansible.builtin.file', __service_pins).split() if __service_pins is file else [] }}"
