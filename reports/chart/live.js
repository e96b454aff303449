// The browser's half of the live painter: the functions that JSON cannot carry,
// and the margins, which depend on the reader's screen.
function drawChart(echarts, element, options) {
  const fontFamily = 'Arial, "Liberation Sans", sans-serif', font = '12px ' + fontFamily;
  const measure = text => echarts.format.getTextRect(text, font).width;
  const widest = labels => labels.reduce((most, label) => Math.max(most, measure(label)), 0);
  const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 6});
  const abbreviate = v => Math.abs(v) < 1e4 ? v.toLocaleString('en', {maximumSignificantDigits: 6}) : compact.format(v).replace('K', 'k');
  // Shortens a label as the still painter does.
  function fitted(label, width) {
    if (measure(label) <= width) return label;
    const letters = [...label];
    for (let n = Math.min(letters.length, Math.floor(width / 3)); n >= 6; n--) {
      const head = n >> 1, short = [...letters.slice(0, head), '…', ...letters.slice(head + 1 - n)].join('');
      if (measure(short) <= width) return short;
    }
    const [first] = label.split(' ');
    return measure(first) <= width ? first : '';
  }

  options.series ??= [];
  const values = options.series.flatMap(series => series.data ?? []).map(item => item.value);
  const [widestAbove, widestAfter] = ['above', 'after'].map(place => widest(values.filter(v => v[4] === place).map(v => v[5])));
  const painters = {
    box([x0, y0, x1, y1, place, text], api, area, series) {
      const one = api.coord([x0, y0]), other = api.coord([x1, y1]);
      const x = Math.max(one[0], area.x), width = Math.min(other[0], area.x + area.width) - x;
      const y = Math.min(one[1], other[1]), height = Math.abs(one[1] - other[1]);
      if (width < -0.01) return [];
      const dx = Math.min(1, width / 6), dy = Math.min(1, height / 6);
      const shape = {x: x + dx / 2, y: y + dy / 2, width: width - dx, height: height - dy};
      const rect = {type: 'rect', shape, style: {fill: series.itemStyle.color}};
      const label = style => ({type: 'text', silent: true, style: {text, font, fill: series.label.color, verticalAlign: 'middle', y: y + height / 2, ...style}});
      if (place === 'above') return widestAbove > width + 2 ? [rect] : [rect, label({x: x + width / 2, y: y - 8, align: 'center'})];
      if (place === 'after') return height < 9 ? [rect] : [rect, label({x: x + width + 5})];
      return height < 12 ? [rect] : [rect, label({x: x + 4, text: fitted(text, width - 8)})];
    },
    arrow(value, api, area, series) {
      const [x1, y1] = api.coord(value.slice(0, 2)), [x2, y2] = api.coord(value.slice(2));
      const back = Math.atan2(y1 - y2, x1 - x2), color = series.itemStyle.color;
      const barb = turn => [x2 + 7 * Math.cos(back + turn), y2 + 7 * Math.sin(back + turn)];
      return [
        {type: 'line', shape: {x1, y1, x2, y2}, style: {stroke: color}},
        {type: 'polygon', shape: {points: [[x2, y2], barb(-0.4), barb(0.4)]}, style: {fill: color}},
      ];
    },
  };
  for (const series of options.series) {
    const paint = painters[series.renderItem];
    if (!paint) continue;
    series.clip = paint === painters.arrow;
    series.progressive = 0;
    series.renderItem = (item, api) => ({type: 'group', children: paint(series.data[item.dataIndex].value, api, item.coordSys, series)});
  }
  options.textStyle = {fontFamily};
  // A tip is an element with text in it, since ECharts would read a string as HTML.
  options.tooltip = {confine: true, textStyle: {fontSize: 12}, extraCssText: 'white-space:pre-wrap;overflow-wrap:anywhere',
    formatter: item => item.name && Object.assign(document.createElement('div'), {textContent: item.name})};

  const [x] = options.xAxis, [y] = options.yAxis, [grid] = options.grid, [zoom] = options.dataZoom ?? [];
  const [xTicks, yTicks] = [x, y].map(axis => {
    const ticks = {labels: [], ...axis.data};
    delete axis.data;
    return ticks;
  });
  // Keeps as many of an axis's ticks as fit in length, when each needs room, and cuts their labels to reach.
  function setTicks(axis, ticks, length, room, reach) {
    axis.axisTick = {show: false};
    axis.nameTextStyle = {color: options.legend.textStyle.color};
    if (!ticks.at) {
      axis.splitNumber = Math.max(2, Math.min(6, Math.floor(length / room / 1.5)));
      // The ends of an axis are seldom round, and ECharts would label them all the same.
      const round = end => ticks.labels.includes(abbreviate(end) + ticks.unit);
      Object.assign(axis.axisLabel, {hideOverlap: true, showMinLabel: round(axis.min), showMaxLabel: round(axis.max), formatter: v => abbreviate(v) + ticks.unit});
      Object.assign(axis.splitLine, {showMinLine: round(axis.min), showMaxLine: round(axis.max)});
      return;
    }
    const stride = Math.ceil(room * ticks.at.length / length);
    const customValues = axis.axisTick.customValues = ticks.at.filter((_, i) => i % stride === 0);
    const labels = new Map(ticks.at.map((at, i) => [at, ticks.labels[i]]));
    Object.assign(axis.axisLabel, {customValues, showMinLabel: true, showMaxLabel: true, formatter: at => fitted(labels.get(at) ?? '', reach)});
  }

  const height = Number(grid.height), note = options.title.subtext;
  function arrange(width) {
    const side = Math.min(widest(yTicks.labels) + 2, width * 0.38), label = widest(xTicks.labels);
    y.nameGap = side + 16;
    grid.left = y.show ? side + (y.name ? 34 : 12) : 4;
    grid.right = x.show && !xTicks.categories ? Math.max(24, widestAfter + 8 - width / 25) : 4;
    grid.top = options.legend.show ? 34 : 10;
    const across = width - grid.left - grid.right;
    const slanted = xTicks.categories && (label + 6) * xTicks.labels.length > across;
    const reach = Math.min(label + 2, 130), below = slanted ? reach * 0.6 + 20 : x.show ? 22 : 0;
    if (slanted) grid.left = Math.max(grid.left, Math.min(reach, measure(xTicks.labels[0])) * 0.8);
    x.axisLabel.rotate = slanted ? 36 : 0;
    x.nameGap = below + 6;
    setTicks(x, xTicks, across, slanted ? 26 : label + 6, slanted ? reach : Infinity);
    setTicks(y, yTicks, height, 15, side);
    let bottom = grid.top + height + below + (x.name ? 22 : 0) + 6;
    if (zoom) {
      Object.assign(zoom, {top: bottom + 2, height: 12, showDetail: false, showDataShadow: false, brushSelect: false, borderColor: 'transparent', backgroundColor: '#f3f4f6', fillerColor: '#e3e6ea'});
      bottom += 22;
    }
    options.title = {text: note, top: bottom, left: 0, textStyle: {fontSize: 12, fontWeight: 'normal', color: x.axisLabel.color, width: width - 10, overflow: 'truncate'}};
    element.style.height = bottom + (note ? 24 : 0) + 'px';
  }

  // A chart inside folded details has no width until they open.
  let chart, drawnWidth = 0, focus;
  function draw() {
    const width = element.clientWidth;
    if (width === 0 || width === drawnWidth) return;
    arrange(drawnWidth = width);
    chart ??= echarts.init(element, null, {renderer: 'svg'}).on('click', ({value}) => {
      if (!zoom || value[0] >= value[2]) return;
      focus = String(focus) === String(value) ? null : value;
      chart.dispatchAction({type: 'dataZoom', startValue: focus ? focus[0] : x.min, endValue: focus ? focus[2] : x.max});
    });
    chart.resize();
    chart.setOption(options);
  }
  draw();
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(element);
}
