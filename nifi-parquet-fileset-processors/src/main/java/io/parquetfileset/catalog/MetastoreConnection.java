package io.parquetfileset.catalog;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Credentials;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.RealmCallback;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.security.token.Token;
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
    private final @Nullable String impersonated;
    private @Nullable TTransport transport;
    private int current;

    MetastoreConnection(List<URI> servers, Credentials.@Nullable Kerberos kerberos, @Nullable String impersonated) {
        this.servers = servers;
        this.kerberos = kerberos;
        this.impersonated = impersonated;
    }

    /** Who the metastore acts as. It is also who writes the files on HDFS. */
    static String userName(Credentials.@Nullable Kerberos kerberos, @Nullable String impersonated) throws IOException {
        return impersonated != null
                ? impersonated
                : kerberos == null
                        ? System.getProperty("user.name")
                        : kerberos.login().user().getUserName().split("[/@]", 2)[0];
    }

    synchronized <T> T call(Call<T> call) throws IOException {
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

    private interface Greeting {
        TTransport open(TSocket socket) throws TException, IOException;
    }

    private TTransport connect(URI server) throws TException, IOException {
        String user = userName(kerberos, impersonated);
        if (kerberos == null) {
            return connect(server, socket -> {
                socket.open();
                // Untold, it makes folders as its own user, and NiFi then cannot write in them.
                client(socket).set_ugi(user, List.of());
                return socket;
            });
        }
        String[] service =
                kerberos.servicePrincipal().replace("_HOST", server.getHost()).split("[/@]", -1);
        TTransport own = connect(
                server, socket -> kerberos.login().run(() -> secure(socket, "GSSAPI", service[0], service[1], null)));
        if (impersonated == null) {
            return own;
        }
        // Under Kerberos, another user is stood in for with a token that the metastore gives to its trusted proxies.
        Token<?> token = new Token<>();
        try (own) {
            token.decodeFromUrlString(client(own).get_delegation_token(user, userName(kerberos, null)));
        }
        return connect(
                server, socket -> secure(socket, "DIGEST-MD5", null, "default", callbacks -> answer(callbacks, token)));
    }

    private static TTransport secure(
            TSocket socket, String mechanism, @Nullable String protocol, String host, @Nullable CallbackHandler answers)
            throws TException, IOException {
        TTransport secured = new TSaslClientTransport(
                mechanism,
                null,
                protocol,
                host,
                Map.of(
                        "javax.security.sasl.qop",
                        "auth-conf,auth-int,auth",
                        "javax.security.sasl.server.authentication",
                        "true"),
                answers,
                socket);
        secured.open();
        return secured;
    }

    private static void answer(Callback[] questions, Token<?> token) {
        for (Callback question : questions) {
            if (question instanceof NameCallback name) {
                name.setName(Base64.getEncoder().encodeToString(token.getIdentifier()));
            } else if (question instanceof PasswordCallback password) {
                password.setPassword(
                        Base64.getEncoder().encodeToString(token.getPassword()).toCharArray());
            } else if (question instanceof RealmCallback realm) {
                realm.setText(realm.getDefaultText());
            }
        }
    }

    private static TTransport connect(URI server, Greeting greeting) throws TException, IOException {
        TSocket socket =
                new TSocket(new TConfiguration(), server.getHost(), server.getPort(), GREETING_MILLIS, CONNECT_MILLIS);
        try {
            TTransport opened = greeting.open(socket);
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
