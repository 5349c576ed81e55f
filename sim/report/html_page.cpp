#include "report/html_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/json_text.h"
#include "report/page_assets.h"
#include "report/stall_legend.h"
#include "report/warp_rows.h"

namespace warpsim {
namespace {

constexpr std::size_t kPageTimelineRows = 64;

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

std::string caption_html(std::string_view caption) {
  return caption.empty() ? "" : fmt::format("<p class=\"caption\">{}</p>", html_text(caption));
}

template <class Items, class Write>
std::string json_array(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + write(item);
  return "[" + text + "]";
}

std::string json_real(double value) { return std::isfinite(value) ? fmt::format("{:.9g}", value) : "null"; }

std::string axis_json(const ChartAxis& axis) {
  return fmt::format(R"({{"title":{},"logarithmic":{},"categories":{},"most":{}}})", json_string(axis.title),
                     axis.logarithmic, json_array(axis.categories, json_string), json_real(axis.most.value_or(NAN)));
}

std::string series_json(const ChartSeries& series) {
  constexpr std::array<const char*, 6> kMarkNames = {"line", "dots", "steps", "area", "bars", "guide"};
  const std::string points = json_array(series.points, [](const ChartPoint& point) {
    return fmt::format("[{},{}{}]", json_real(point.x), json_real(point.y),
                       point.note.empty() ? "" : "," + json_string(point.note));
  });
  return fmt::format(R"({{"label":{},"mark":"{}","colour":{},"points":{}}})", json_string(series.label),
                     kMarkNames.at(static_cast<int>(series.mark)), json_string(series.colour), points);
}

std::string chart_json(Chart chart) {
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    if (chart.series[i].colour.empty()) chart.series[i].colour = kChartPalette[i % kChartPalette.size()];
  }
  const std::string markers = json_array(chart.markers, [](const ChartMarker& marker) {
    return fmt::format("[{},{}]", json_real(marker.x), json_string(marker.label));
  });
  return fmt::format(R"({{"x":{},"y":{},"sideways":{},"markers":{},"series":{}}})", axis_json(chart.x),
                     axis_json(chart.y), chart.sideways, markers, json_array(chart.series, series_json));
}

std::string timeline_json(const KernelResult& kernel, const WarpRows& warps) {
  const std::string rows = json_array(warps.rows, [](const auto& row) {
    return fmt::format(R"({{"label":"warp {}","spans":{}}})", row.first,
                       json_array(row.second, [](const TimelineSpan* span) {
                         return fmt::format("[{},{},{},{},{},{}]", span->start, span->end,
                                            static_cast<int>(span->reason), span->instruction, span->block, span->warp);
                       }));
  });
  const std::string reasons = json_array(kStallLooks, [](const StallLook& look) {
    return fmt::format(R"({{"meaning":"{}","colour":"{}"}})", look.meaning, look.colour);
  });
  std::vector<std::string> texts;
  for (const auto& [index, text] : instruction_texts(kernel)) {
    texts.push_back(fmt::format("\"{}\":{}", index, json_string(text)));
  }
  return fmt::format(R"({{"start":{},"end":{},"reasons":{},"instructions":{{{}}},"rows":{}}})", warps.start, warps.end,
                     reasons, fmt::join(texts, ","), rows);
}

std::string cell_html(const PageCell& cell, char alignment) {
  std::string html = fmt::format("<td class=\"{}", alignment);
  if (cell.heat >= 0) html += fmt::format(" heat{}\" style=\"--heat:{:.3f}", cell.heat > 0.6 ? " dark" : "", cell.heat);
  if (!cell.note.empty()) html += "\" title=\"" + html_text(cell.note);
  html += "\">";
  if (!cell.bar.empty()) {
    html += "<span class=\"bar\">";
    for (const auto& [share, colour] : cell.bar) {
      html += fmt::format(R"(<i style="width:{:.1f}%;background:{}"></i>)", 100 * share, html_text(colour));
    }
    html += "</span>";
  }
  return html + html_text(cell.text) + "</td>";
}

}  // namespace

HtmlPage::HtmlPage(std::string_view title, std::string_view subtitle)
    : title_(html_text(title)),
      body_(fmt::format("<header><h1>{}</h1><p>{}</p></header>\n", title_, html_text(subtitle))) {}

void HtmlPage::heading(std::string_view text) { body_ += fmt::format("<h2>{}</h2>\n", html_text(text)); }

void HtmlPage::paragraph(std::string_view text) { body_ += fmt::format("<p>{}</p>\n", html_text(text)); }

void HtmlPage::warning(std::string_view text) {
  body_ += fmt::format("<p class=\"warning\">{}</p>\n", html_text(text));
}

void HtmlPage::answer(std::string_view headline, const std::vector<std::string>& sentences) {
  body_ += fmt::format("<section class=\"answer\"><strong>{}</strong>", html_text(headline));
  for (const std::string& sentence : sentences) paragraph(sentence);
  body_ += "</section>\n";
}

void HtmlPage::figures(const std::vector<PageFigure>& figures) {
  body_ += "<section class=\"figures\">";
  for (const PageFigure& figure : figures) {
    body_ += fmt::format("<div><b>{}</b>{}</div>", html_text(figure.value), html_text(figure.label));
  }
  body_ += "</section>\n";
}

void HtmlPage::chart(const Chart& chart) {
  body_ += fmt::format(
      "<section class=\"card{0}\"><h3>{1}</h3>{2}<div class=\"plot\"><canvas role=\"img\" aria-label=\"{1}\"></canvas>"
      "<script type=\"application/json\">{3}</script></div></section>\n",
      chart.half_width ? " half" : "", html_text(chart.title), caption_html(chart.caption), chart_json(chart));
}

void HtmlPage::table(const PageTable& table) {
  const auto alignment = [&](std::size_t column) {
    return column < table.alignment.size() ? table.alignment[column] : 'l';
  };
  const char* element = table.folded ? "details" : "section";
  body_ += fmt::format("<{0} class=\"card\"><{1}>{2}</{1}>{3}<div class=\"scroll\"><table><thead><tr>", element,
                       table.folded ? "summary" : "h3", html_text(table.title), caption_html(table.caption));
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    body_ += fmt::format("<th class=\"{}\">{}</th>", alignment(column), html_text(table.headings[column]));
  }
  body_ += "</tr></thead><tbody>\n";
  for (const std::vector<PageCell>& row : table.rows) {
    body_ += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) body_ += cell_html(row[column], alignment(column));
    body_ += "</tr>\n";
  }
  body_ += fmt::format("</tbody></table></div></{}>\n", element);
}

void HtmlPage::timeline(const KernelResult& kernel) {
  if (kernel.timeline.empty()) return;
  const WarpRows warps = warp_rows(kernel, kPageTimelineRows);
  std::string legend;
  for (int reason = 0; reason < kStallCount; ++reason) {
    if (!warps.occurs[reason]) continue;
    legend += fmt::format(R"(<span><i style="background:{}"></i>{} ({})</span>)", kStallLooks[reason].colour,
                          kStallLooks[reason].meaning, kStallNames[reason]);
  }
  const std::string caption = describe(warps) +
                              ". Latency is hidden while some warp can issue; gaps in the top strip are cycles in "
                              "which none of these did. Drag to zoom in.";
  body_ += fmt::format(
      "<section class=\"card timeline\"><h3>What each warp was doing</h3>{}<canvas></canvas><output></output>"
      "<div class=\"legend\">{}</div><script type=\"application/json\">{}</script></section>\n",
      caption_html(caption), legend, timeline_json(kernel, warps));
}

std::string HtmlPage::render() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
</head>
<body>
<main>
{}<footer>Simulated by warpsim. Charts by Chart.js.</footer>
</main>
<script>{}</script>
<script>{}{}</script>
</body>
</html>
)",
                     title_, page_assets::kStyle, body_, page_assets::kChartLibrary, page_assets::kCharts,
                     page_assets::kTimeline);
}

}  // namespace warpsim
