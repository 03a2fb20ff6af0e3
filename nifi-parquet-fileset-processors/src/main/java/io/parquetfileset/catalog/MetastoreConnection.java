package io.parquetfileset.catalog;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.tasks.StopDeadline;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/** One connection to whichever of several metastores answers, made again when it drops. Calls take turns. */
final class MetastoreConnection implements AutoCloseable {
    private static final int CONNECT_MILLIS = 4000;
    private static final int GREETING_MILLIS = 8000;
    private static final int CALL_MILLIS = 120_000;

    /** Must be safe to repeat. */
    interface Call<T> {
        T run(ThriftHiveMetastore.Client client) throws TException;
    }

    private final List<URI> servers;
    private final Credentials.@Nullable Kerberos kerberos;
    private @Nullable TTransport transport;
    private int current;

    MetastoreConnection(List<URI> servers, Credentials.@Nullable Kerberos kerberos) {
        this.servers = servers;
        this.kerberos = kerberos;
    }

    <T> T call(Call<T> call) throws IOException {
        return StopDeadline.remote(() -> inTurn(call));
    }

    private synchronized <T> T inTurn(Call<T> call) throws IOException {
        List<String> faults = new ArrayList<>();
        // A connection that was open may have gone stale, so its server gets a second try.
        for (int left = servers.size() + (transport == null ? 0 : 1); left > 0; left--) {
            URI server = servers.get(current);
            boolean fresh = transport == null;
            try {
                transport = transport != null ? transport : connect(server);
                return call.run(client(transport));
            } catch (TTransportException | IOException | java.lang.reflect.UndeclaredThrowableException e) {
                close();
                if (fresh) {
                    faults.add(server + ": " + FileSetException.explain(e));
                    current = (current + 1) % servers.size();
                }
            } catch (TException e) {
                close();
                throw new IOException("The metastore refused: " + FileSetException.explain(e));
            }
        }
        throw new IOException(
                "No metastore answers (%s). Check Metastore URIs, the network, and whether it needs Kerberos"
                        .formatted(String.join("; ", faults)));
    }

    private static ThriftHiveMetastore.Client client(TTransport transport) {
        return new ThriftHiveMetastore.Client(new TBinaryProtocol(transport));
    }

    private TTransport connect(URI server) throws TException, IOException {
        TSocket socket =
                new TSocket(new TConfiguration(), server.getHost(), server.getPort(), GREETING_MILLIS, CONNECT_MILLIS);
        try {
            TTransport opened = kerberos == null
                    ? socket
                    : kerberos.login().run(() -> {
                        String[] service = kerberos.servicePrincipal()
                                .replace("_HOST", server.getHost())
                                .split("[/@]", -1);
                        TTransport secured = new TSaslClientTransport(
                                "GSSAPI",
                                null,
                                service[0],
                                service[1],
                                Map.of(
                                        "javax.security.sasl.qop",
                                        "auth-conf,auth-int,auth",
                                        "javax.security.sasl.server.authentication",
                                        "true"),
                                null,
                                socket);
                        secured.open();
                        return secured;
                    });
            if (kerberos == null) {
                socket.open();
            }
            // A server that never answers shows here, before the long wait that real calls are allowed.
            client(opened).getVersion();
            socket.setSocketTimeout(CALL_MILLIS);
            return opened;
        } catch (TException | IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    @Override
    public synchronized void close() {
        if (transport != null) {
            transport.close();
            transport = null;
        }
    }
}
