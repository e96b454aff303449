// Puts a live chart in the place of each still. The still stays, for print.
window.headroomECharts ??= echartsSource().then(source => {
  // Run as a CommonJS module, ECharts ignores any require.js that the page has.
  const echarts = {};
  return source && (new Function('exports', 'module', source)(echarts, {}), echarts);
});
for (const plot of root.querySelectorAll('.plot')) {
  plot.ariaBusy = 'true';
  window.headroomECharts.then(echarts => {
    if (!echarts) return void (window.headroomECharts = null);
    const live = Object.assign(document.createElement('div'), {className: 'live', role: 'img', ariaLabel: plot.firstChild.alt});
    plot.append(live);
    try {
      drawChart(echarts, live, JSON.parse(plot.querySelector('script').textContent));
      plot.classList.add('alive');
    } catch (error) {
      live.remove();
      throw error;
    }
  }).finally(() => plot.ariaBusy = null);
}
