// Where a notebook cell finds ECharts: beside the kernel's kernel.json. An exported notebook has no server.
const onPage = false;
async function echartsSource() {
  const config = document.getElementById('jupyter-config-data');
  const base = config ? JSON.parse(config.textContent).baseUrl : document.body.dataset.baseUrl;
  if (!base) return null;
  const reply = await fetch(base + 'kernelspecs/headroom/echarts.min.js').catch(() => null);
  return reply?.ok ? reply.text() : null;
}
