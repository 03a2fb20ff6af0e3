package io.parquetfileset.storage;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.function.Supplier;
import javax.security.auth.Subject;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * One Kerberos identity, apart from all others in the JVM. This class alone changes Hadoop's static security settings:
 * once, when Kerberos is first needed. Thread-safe.
 */
public final class KerberosLogin {
    private static boolean switchedToKerberos;

    private final String principal;
    private final String keytab;
    private final @Nullable Supplier<Subject> subjects;
    private @Nullable Subject subject;
    private @Nullable UserGroupInformation user;

    public KerberosLogin(String principal, String keytab) {
        this.principal = principal;
        this.keytab = keytab;
        subjects = null;
    }

    /** For a login that someone else keeps fresh: {@code subjects} is asked before each call. */
    public KerberosLogin(Supplier<Subject> subjects) {
        principal = "";
        keytab = "";
        this.subjects = subjects;
    }

    private static synchronized void switchToKerberos() {
        if (!switchedToKerberos) {
            Configuration configuration = new Configuration();
            configuration.set("hadoop.security.authentication", "kerberos");
            // Short names matter only to servers, so any realm will do here.
            configuration.set("hadoop.security.auth_to_local", "RULE:[1:$1] RULE:[2:$1] DEFAULT");
            configuration.set("hadoop.kerberos.min.seconds.before.relogin", "1");
            UserGroupInformation.setConfiguration(configuration);
            switchedToKerberos = true;
        }
    }

    /** Logs in on first use, and again once most of the ticket's life has passed. */
    @SuppressWarnings(
            "ReferenceEquality") // A subject changes as it is used, and is the same login for as long as it is the same
    // object.
    public synchronized UserGroupInformation user() throws IOException {
        switchToKerberos();
        Subject current = subjects == null ? null : subjects.get();
        if (user == null || current != subject) {
            user = current != null
                    ? UserGroupInformation.getUGIFromSubject(current)
                    : UserGroupInformation.loginUserFromKeytabAndReturnUGI(principal, keytab);
            subject = current;
        }
        if (current == null) {
            user.checkTGTAndReloginFromKeytab();
        }
        return user;
    }

    public <T> T run(PrivilegedExceptionAction<T> action) throws IOException {
        return runAs(user(), action);
    }

    public static <T> T runAs(UserGroupInformation user, PrivilegedExceptionAction<T> action) throws IOException {
        try {
            return user.doAs(action);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted");
        }
    }
}
