// Where a page finds ECharts: packed inside itself.
const onPage = true;
const echartsSource = async () => unpack(root.querySelector('script.echarts'));
