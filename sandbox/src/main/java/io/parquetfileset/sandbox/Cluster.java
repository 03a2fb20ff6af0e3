package io.parquetfileset.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Two NiFi nodes and a ZooKeeper on loopback. */
public final class Cluster implements AutoCloseable {
    private final Servers servers;
    private final List<NiFi> nodes = new ArrayList<>();

    public Cluster(Path work) throws IOException {
        servers = new Servers(work);
        String zooKeeper = servers.zooKeeper();
        for (int i = 0; i < 2; i++) {
            Map<String, String> properties = new HashMap<>(Map.of(
                    "nifi.cluster.is.node",
                    "true",
                    "nifi.cluster.node.address",
                    "127.0.0.1",
                    "nifi.cluster.node.protocol.port",
                    "" + Project.freePort(),
                    "nifi.cluster.load.balance.host",
                    "127.0.0.1",
                    "nifi.cluster.load.balance.port",
                    "" + Project.freePort(),
                    "nifi.cluster.flow.election.max.candidates",
                    "2",
                    "nifi.cluster.protocol.heartbeat.interval",
                    "1 sec",
                    "nifi.cluster.protocol.is.secure",
                    "false",
                    "nifi.cluster.node.read.timeout",
                    "30 sec"));
            properties.putAll(Map.of(
                    "nifi.zookeeper.connect.string",
                    zooKeeper,
                    "nifi.zookeeper.root.node",
                    "/nifi",
                    "nifi.zookeeper.session.timeout",
                    "8 secs",
                    "nifi.state.management.provider.cluster",
                    "zk-provider",
                    "nifi.cluster.leader.election.implementation",
                    "CuratorLeaderElectionManager"));
            nodes.add(new NiFi(work.resolve("node" + i), properties)
                    .install(Project.nar("nifi-parquet-fileset-nar"))
                    .launch());
        }
        for (NiFi node : nodes) {
            node.await(
                    "both nodes to join",
                    () -> node.rest()
                                    .get("/flow/cluster/summary")
                                    .at("/clusterSummary/connectedNodeCount")
                                    .asInt()
                            == 2);
        }
    }

    public List<NiFi> nodes() {
        return nodes;
    }

    public NiFi primary() {
        JsonNode primary = nodes.getFirst()
                .rest()
                .get("/controller/cluster")
                .at("/cluster/nodes")
                .valueStream()
                .filter(node -> node.path("roles").toString().contains("Primary"))
                .findFirst()
                .orElseThrow();
        return nodes.stream()
                .filter(node -> node.url().endsWith(":" + primary.path("apiPort")))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        nodes.forEach(NiFi::close);
        servers.close();
    }
}
