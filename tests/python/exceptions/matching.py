for error in (KeyError, IndexError, OverflowError, UnicodeError, OSError, KeyboardInterrupt):
    try:
        raise error
    except KeyError:
        print("key")
    except (LookupError, ArithmeticError) as e:
        print("tuple", type(e).__name__)
    except ValueError:
        print("value")
    except Exception as e:
        print("exception", repr(e))
    except:
        print("bare")
