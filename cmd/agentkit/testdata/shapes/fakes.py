state = {"stock": {"pen": 2}}
greeting = "hello"
topic = "birds"
