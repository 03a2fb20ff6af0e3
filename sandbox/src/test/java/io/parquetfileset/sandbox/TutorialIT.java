package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows docs/tutorial.md, with the settings in its own tables. CanvasIT takes its first steps in a browser. */
class TutorialIT {
    private static final Pattern SETTING =
            Pattern.compile("\\s*\\| `?([\\w ]+)`?(?:, a new property)? \\| `?(.*?)`? \\|");

    private static Path work;
    private static NiFi nifi;
    private static String input;

    @BeforeAll
    static void startTheDemo() throws IOException {
        work = Checks.work("tutorial");
        nifi = NiFi.withProduct(work.resolve("nifi")).start();
        input = "read_csv('"
                + Walkthrough.run(nifi, work, Demo.DEFAULT_SCALE, work + "/suppliers", flow -> {})
                        .csv() + "')";
    }

    @AfterAll
    static void stop() {
        nifi.close();
    }

    private static Deque<Map<String, String>> tables(Path newFolder) throws IOException {
        Deque<Map<String, String>> tables = new ArrayDeque<>();
        String text = Files.readString(Project.ROOT.resolve("docs/tutorial.md"));
        for (String line :
                text.substring(0, text.indexOf("## Example flows")).lines().toList()) {
            Matcher setting = SETTING.matcher(line);
            if (setting.matches() && setting.group(1).equals("property")) {
                tables.add(new HashMap<>());
            } else if (setting.matches()) {
                tables.getLast()
                        .put(
                                setting.group(1),
                                Map.of(
                                                "the `suppliers` folder",
                                                work + "/suppliers",
                                                "a new folder",
                                                newFolder.toString())
                                        .getOrDefault(setting.group(2), setting.group(2)));
            }
        }
        return tables;
    }

    /** It waits long enough to show any repetition, and for the second in which NiFi ignores Run Once after an idle run. */
    private static void run(Step step, boolean started, BooleanSupplier done) {
        if (started) {
            step.start();
        } else {
            step.runOnce();
        }
        Project.await("the run", Duration.ofMinutes(1), done);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(started ? 2500 : 1500));
        step.stop();
    }

    private static String count(String where) {
        return Checks.duck("SELECT count(*) FROM " + input + " WHERE " + where);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itWorksAsWritten(boolean started) throws IOException {
        Path months = work.resolve("months-" + started);
        Deque<Map<String, String>> tables = tables(months);
        Group canvas = nifi.group("Tutorial");

        Step reader = canvas.add("ReadParquetFileSet", tables.remove()).drop("original", "incomplete");
        assertThat(reader.verify().toString()).contains("1 file matches", "order_key INT64");
        FlowQueue rows = reader.keep("success");
        FlowQueue failures = reader.keep("failure");
        run(reader, started, () -> rows.size() == 1);
        assertThat(rows.first().attributes())
                .containsEntry("mime.type", "application/json")
                .containsEntry("record.count", count("supp_key = 42 AND order_key < 20000"));
        assertThat(rows.first().text().lines()).hasSize(14);
        run(reader, started, () -> true);
        assertThat(rows.size()).isEqualTo(1);

        canvas.clear();
        run(reader.configure(Map.of("properties", tables.remove())), started, () -> rows.size() == 1);
        assertThat(rows.first().attributes())
                .containsEntry("fileset.files.read", "2")
                .containsEntry("record.count", count("supp_key IN (42, 43) AND ship_date >= '1998-10-01'"));
        assertThat(rows.first().text()).startsWith("id,quantity,ship_date\n");

        Step writer = canvas.add("WriteParquetPartitioned", tables.remove()).drop("success");
        FlowQueue notWritten = writer.keep("failure");
        FlowQueue waiting = reader.connect("success", writer);
        run(reader.configure(Map.of("properties", tables.remove())), started, () -> waiting.size() > 0);
        run(writer, started, () -> waiting.size() == 0);
        assertThat(Flow.files(months)).hasSize(12);
        assertThat(Checks.duck("SELECT count(*) FROM '" + months + "/*/*.parquet'"))
                .isEqualTo(count("year(ship_date) = 1997"));
        assertThat(tables).isEmpty();
        assertThat(failures.size() + notWritten.size()).isZero();
        assertThat(canvas.bulletins()).isEmpty();
    }
}
