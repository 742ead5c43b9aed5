import { Center, Loader } from "@mantine/core";
import { IconPlugConnectedX } from "@tabler/icons-react";
import { type ReactNode, useEffect } from "react";
import { useLocation, useNavigate } from "react-router";
import { useSession, useSignIn } from "../api/session";
import { Blank } from "../ui/Blank";
import { SignIn } from "./SignIn";
import { tokenInLink } from "./token";

/** Shows its children to a browser that is signed in, or that came by a sign-in link. */
export function SessionGate({ children }: { children: ReactNode }) {
  const { pathname, search, hash } = useLocation();
  const navigate = useNavigate();
  const token = tokenInLink(hash);
  const { mutate: signIn, isPending, error } = useSignIn();
  const session = useSession(!token && !isPending);

  useEffect(() => {
    if (!token) return;
    signIn(token, { onSettled: () => navigate({ pathname, search }, { replace: true }) });
  }, [token, signIn, navigate, pathname, search]);

  if (session.data && !token) return children;
  if (session.data === false) return <SignIn onSubmit={signIn} busy={isPending} error={error} />;
  if (session.error) {
    return (
      <main>
        <Blank
          icon={IconPlugConnectedX}
          title="Gymdeck is out of reach"
          text={session.error.message}
          tall
        />
      </main>
    );
  }
  return (
    <Center h="80vh">
      <Loader role="progressbar" aria-label="Signing in" />
    </Center>
  );
}
