package io.parquetfileset.processors;

import io.parquetfileset.storage.LocalStorage;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.util.StandardValidators;

/** The properties that say where a file set is, and those that every processor has. */
final class LocationProperties {
    static final PropertyDescriptor DIRECTORY = Descriptors.expression(
                    "Directory",
                    "The folder of the file set, such as /data/orders. It is taken literally, never as a pattern. For reading it may also name one file.")
            .required(true)
            .build();
    static final PropertyDescriptor TIME_ZONE = Descriptors.withDefault(
                    "Time Zone",
                    "UTC",
                    "The zone in which timestamps are shown, date parts in paths are taken, and timestamps without an offset are read, such as Europe/Berlin.")
            .addValidator(Descriptors.parsedBy(ZoneId::of))
            .build();
    static final PropertyDescriptor THREADS = Descriptors.optional(
                    "Threads",
                    "How many threads one run or one FlowFile may use for decoding and encoding, such as 4. When unset, one for each core.")
            .addValidator(StandardValidators.createLongValidator(1, 1024, true))
            .build();

    /** Listed first, then each processor's own, then {@link #LAST}. */
    static final List<PropertyDescriptor> FIRST = List.of(DIRECTORY);

    static final List<PropertyDescriptor> LAST = List.of(TIME_ZONE, THREADS);

    private LocationProperties() {}

    static Storage storage(Settings settings) throws IOException {
        return storageAt(settings.strict(DIRECTORY), settings);
    }

    static Storage storageAt(String location, Settings settings) throws IOException {
        return new LocalStorage(location);
    }

    /** Equal for two FlowFiles that lead to the same place as the same user. */
    static List<String> identity(Settings settings) {
        return List.of(settings.strict(DIRECTORY));
    }

    static ZoneId zone(Settings settings) {
        return ZoneId.of(settings.text(TIME_ZONE));
    }

    static int threads(Settings settings) {
        return (int) settings.number(THREADS, Runtime.getRuntime().availableProcessors());
    }
}
