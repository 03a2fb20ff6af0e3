package io.parquetfileset.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints results as they come, as the rows of Markdown tables, and draws the chart. */
final class Report {
    private record Ratio(String table, String job, double againstDuck) {}

    private final List<Ratio> ratios = new ArrayList<>();

    void heading(String... columns) {
        System.out.println();
        row(columns);
        System.out.println("|---".repeat(columns.length) + "|");
    }

    void row(String... cells) {
        System.out.println("| " + String.join(" | ", cells) + " |");
    }

    static String seconds(double seconds) {
        return String.format(Locale.ROOT, seconds < 1 ? "%.3f" : seconds < 20 ? "%.2f" : "%.0f", seconds);
    }

    /** A peer's seconds, and how many times as fast the product is. */
    static String against(@Nullable Double peer, double ours) {
        return peer == null ? "" : seconds(peer) + String.format(Locale.ROOT, " (%.2fx)", peer / ours);
    }

    /** For the bulk jobs, which make up the means. */
    void count(String table, String job, double againstDuck) {
        ratios.add(new Ratio(table, job, againstDuck));
    }

    void summarize(Path chart) throws IOException {
        if (ratios.isEmpty()) {
            return;
        }
        heading("table", "geometric mean against DuckDB", "worst job");
        ratios.stream()
                .collect(Collectors.groupingBy(Ratio::table, LinkedHashMap::new, Collectors.toList()))
                .forEach(this::mean);
        mean("all", ratios);

        Files.writeString(chart, svg());
        ratios.clear();
        System.out.println("\nThe chart is " + chart);
    }

    private void mean(String table, List<Ratio> own) {
        DoubleSummaryStatistics logs =
                own.stream().mapToDouble(ratio -> Math.log(ratio.againstDuck())).summaryStatistics();
        row(
                table,
                String.format(Locale.ROOT, "%.2fx", Math.exp(logs.getAverage())),
                String.format(Locale.ROOT, "%.2fx", Math.exp(logs.getMin())));
    }

    private String svg() {
        int left = 290;
        int height = 50 + 18 * ratios.size();
        double unit = 430
                / Math.max(
                        2.5,
                        ratios.stream().mapToDouble(Ratio::againstDuck).max().orElseThrow());
        StringBuilder svg = new StringBuilder(
                "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='" + height
                        + "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n<text x='8' y='18' font-weight='bold'>Times as fast as DuckDB</text>\n");
        for (int times = 1; times <= 2; times++) {
            svg.append(String.format(
                    Locale.ROOT,
                    "<path d='M%1$.0f 26V%2$d' stroke='#999'/><text x='%1$.0f' y='20' text-anchor='middle'>%3$dx</text>%n",
                    left + times * unit,
                    height - 8,
                    times));
        }
        for (int i = 0; i < ratios.size(); i++) {
            Ratio ratio = ratios.get(i);
            svg.append(String.format(
                    Locale.ROOT,
                    "<g transform='translate(%d %d)'><text x='-8' y='11' text-anchor='end'>%s: %s</text><rect width='%.0f' height='14' fill='%s'/><text x='%5$.0f' dx='4' y='11'>%.2f</text></g>%n",
                    left,
                    34 + 18 * i,
                    ratio.table(),
                    ratio.job(),
                    ratio.againstDuck() * unit,
                    ratio.againstDuck() < 1 ? "#c0504d" : "#3a76af",
                    ratio.againstDuck()));
        }
        return svg.append("</svg>\n").toString();
    }
}
