package io.parquetfileset.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** NiFi's log of garbage collections, which says how much heap a job holds on to. */
final class HeapLog {
    private static final Pattern AFTER = Pattern.compile("Pause (?:Young|Full).*->(\\d+)M");

    private final Path file;
    private int read;

    HeapLog(Path file) {
        this.file = file;
    }

    String jvmOption() {
        return "-Xlog:gc:file=" + file + "::filecount=0";
    }

    /** The most megabytes that a collection has left since the last call, garbage in old regions included; empty if none ran. */
    String peak() throws IOException {
        String log = Files.readString(file);
        Optional<Integer> peak = AFTER.matcher(log.substring(read))
                .results()
                .map(found -> Integer.valueOf(found.group(1)))
                .max(Integer::compare);
        read = log.length();
        return peak.map(Object::toString).orElse("");
    }
}
