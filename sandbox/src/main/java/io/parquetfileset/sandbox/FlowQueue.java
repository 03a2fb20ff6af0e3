package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A connection's queue. */
public record FlowQueue(Group group, String id) {
    /** {@code age} runs from the start of its lineage, and {@code waiting} from when it was queued here. */
    public record Item(FlowQueue queue, String address, Duration age, Duration waiting, String node) {
        public Map<String, String> attributes() {
            return queue.group()
                    .rest()
                    .get(address + query())
                    .at("/flowFile/attributes")
                    .propertyStream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, attribute -> attribute.getValue().asText()));
        }

        public InputStream content() throws IOException {
            return queue.group().rest().download(address + "/content" + query());
        }

        public String text() throws IOException {
            try (InputStream content = content()) {
                return new String(content.readAllBytes(), UTF_8);
            }
        }

        private String query() {
            return node.isEmpty() ? "" : "?clusterNodeId=" + node;
        }
    }

    private static final Duration PATIENCE = Duration.ofMinutes(Long.getLong("patience.minutes", 2));

    public int size() {
        return group.rest()
                .get("/flow/connections/" + id + "/status")
                .at("/connectionStatus/aggregateSnapshot/flowFilesQueued")
                .asInt();
    }

    public void configure(Map<String, ?> settings) {
        Map<String, Object> component = new HashMap<>(settings);
        component.put("id", id);
        group.rest().update("/connections/" + id, "", Map.of("component", component));
    }

    /** Waits for that many FlowFiles, and fails as soon as the group raises an error instead. */
    public FlowQueue await(int count) {
        Project.await(count + " FlowFiles", PATIENCE, () -> {
            if (size() >= count) {
                return true;
            }
            for (JsonNode bulletin : group.rest()
                    .get("/flow/bulletin-board?groupId=" + group.id())
                    .findValues("bulletin")) {
                if (bulletin.path("level").asText().equals("ERROR")) {
                    throw new IllegalStateException(bulletin.path("message").asText());
                }
            }
            return false;
        });
        return this;
    }

    /** The first hundred FlowFiles, which is all that NiFi lists. */
    public List<Item> items() {
        String path = "/flowfile-queues/" + id;
        return group.rest()
                .ask(path + "/listing-requests", "listingRequest", null)
                .path("flowFileSummaries")
                .valueStream()
                .map(each -> new Item(
                        this,
                        path + "/flowfiles/" + each.path("uuid").asText(),
                        Duration.ofMillis(each.path("lineageDuration").asLong()),
                        Duration.ofMillis(each.path("queuedDuration").asLong()),
                        each.path("clusterNodeId").asText("")))
                .toList();
    }

    public Item first() {
        return await(1).items().getFirst();
    }
}
