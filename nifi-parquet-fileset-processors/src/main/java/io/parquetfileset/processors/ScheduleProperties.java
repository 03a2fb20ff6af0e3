package io.parquetfileset.processors;

import static java.util.stream.Collectors.toMap;

import io.parquetfileset.run.Schedule;
import io.parquetfileset.run.StateStore;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;

/** The properties of a processor without input, and its state in NiFi. */
final class ScheduleProperties {
    private static final String NEW_FILES = "New Files";

    static final PropertyDescriptor FILES_TO_READ = Descriptors.choice(
                    "Files To Read",
                    "What each run on the schedule reads. With an incoming connection, each FlowFile reads all files.",
                    Descriptors.value(
                            NEW_FILES,
                            "Each file once, by its path, size and modification time. Of a Delta or Iceberg table, the rows that were appended."),
                    Descriptors.value("All Files", "Everything, each time. It needs a Run Schedule."))
            .build();
    static final PropertyDescriptor TRACKING_DIRECTORY = Descriptors.optional(
                    "Tracking Directory",
                    "A folder that all nodes share, such as /shared/tracking, for what has been read. A cluster needs it beyond 60,000 files; otherwise NiFi's state holds that.")
            .dependsOn(FILES_TO_READ, NEW_FILES)
            .build();

    static final PropertyDescriptor CHANGED_ROWS = Descriptors.choice(
                    "Changed Rows",
                    "What happens where a commit to a Delta or Iceberg table has updated or deleted rows.",
                    Descriptors.value("Fail", "Reading stops, and says so."),
                    Descriptors.value("Skip", "That commit is passed over, with any rows that it adds."))
            .dependsOn(FILES_TO_READ, NEW_FILES)
            .build();

    private ScheduleProperties() {}

    static boolean skipsChanges(Settings settings) {
        return settings.text(CHANGED_ROWS).equals("Skip");
    }

    static boolean tracks(Settings settings) {
        return settings.text(FILES_TO_READ).equals(NEW_FILES);
    }

    static Schedule.Settings settings(Settings settings, String processor) {
        List<PropertyDescriptor> selecting = new ArrayList<>(List.of(
                settings.isSet(LocationProperties.CATALOG) ? LocationProperties.TABLE : LocationProperties.DIRECTORY,
                ReadProperties.COLUMNS,
                ReadProperties.ROW_FILTER,
                FILES_TO_READ));
        settings.context().getProperties().keySet().stream()
                .filter(PropertyDescriptor::isDynamic)
                .forEach(selecting::add);
        return new Schedule.Settings(
                processor,
                tracks(settings),
                tracks(settings) && settings.isSet(TRACKING_DIRECTORY) ? settings.text(TRACKING_DIRECTORY) : null,
                texts(settings, selecting),
                texts(settings, List.of(ReadProperties.FILE_FILTER, ReadProperties.FILE)));
    }

    /** The text of expressions counts, not their values, or a filter on today's date would start afresh each day. */
    private static Map<String, String> texts(Settings settings, List<PropertyDescriptor> properties) {
        return properties.stream()
                .filter(settings::isSet)
                .collect(toMap(
                        PropertyDescriptor::getName,
                        property -> settings.context().getProperty(property).getValue()));
    }

    static StateStore store(Settings settings) {
        return new StateStore() {
            @Override
            public Map<String, String> load() throws IOException {
                return settings.context()
                        .getStateManager()
                        .getState(Scope.CLUSTER)
                        .toMap();
            }

            @Override
            public void save(Map<String, String> state) throws IOException {
                settings.context().getStateManager().setState(state, Scope.CLUSTER);
            }

            @Override
            public boolean isSmall() {
                return settings.context().isConnectedToCluster();
            }

            @Override
            public Storage storageAt(String location) {
                return LocationProperties.storageAt(location, settings);
            }
        };
    }
}
